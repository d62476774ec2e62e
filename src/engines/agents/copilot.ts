import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Engine, option, unlessGiven } from '../engine.ts';
import type { ErrorReport } from '../failures.ts';
import { type Json, number, object, objects, parseObject, string } from '../json.ts';
import type { Transcript } from '../transcript.ts';

export const copilot: Engine = {
  name: 'copilot',
  executable: 'copilot',
  installHint: 'Install Copilot CLI: npm install -g @github/copilot',
  loginHint: 'Log in with `copilot login`, or set COPILOT_GITHUB_TOKEN.',
  stateDirs: ['.copilot', '.cache/copilot'],
  readsAgentsFile: () => true,

  args: ({ model, resume, extra }) => [
    ...['--output-format', 'json', '--no-ask-user'],
    ...unlessGiven(extra, ['--allow-tool', '--allow-all-tools'], ['--allow-all']),
    ...option('--model', model),
    ...(resume ? [`--resume=${resume}`] : []),
    ...extra,
  ],

  listen(transcript, call, { sandbox, args = [] }) {
    // Tokens are only in this file. After a resume it counts the earlier calls too, and a sandbox may forbid it.
    const usageFile = path.join(os.tmpdir(), `ralph-usage-${randomUUID()}.json`);
    const usageArgs = unlessGiven(args, ['--usage-output-file'], ['--usage-output-file', usageFile]);
    let answered = false;
    let failedCall: ErrorReport | undefined;
    let aborted = false;
    return {
      newerArgs: call.resume || sandbox ? [] : usageArgs,
      event(event) {
        const data = object(event.data);
        switch (event.type) {
          case 'assistant.message_delta':
          case 'assistant.reasoning_delta':
            return transcript.progress();
          case 'assistant.turn_start':
            answered = false;
            return;
          case 'assistant.message':
            answered = objects(data.toolRequests).length === 0 && !data.parentToolCallId;
            return transcript.say(string(data.content));
          case 'tool.execution_start':
            return transcript.tool(string(data.toolCallId), string(data.toolName), data.arguments);
          case 'tool.execution_complete': {
            const ok = data.success === true && !object(data.shellExecution).exitCode;
            return transcript.toolResult(string(data.toolCallId), ok);
          }
          case 'model.call_failure':
            failedCall = failedCallOf(data);
            return;
          case 'assistant.turn_retry':
            return transcript.retry(failedCall ?? { message: string(data.reason) });
          case 'session.error':
            return transcript.fail({
              message: string(data.message),
              status: number(data.statusCode),
              kind: data.errorType === 'authentication' ? 'login' : undefined,
              resetsAt: failedCall?.resetsAt,
            });
          case 'abort':
            aborted = true;
            return;
          case 'result':
            transcript.identify(event.sessionId);
            // An interrupted run ends with exit code 0 too.
            return event.exitCode === 0 && !aborted && !transcript.error ? transcript.finish() : undefined;
        }
      },
      // Its result comes only as it exits, which a background task may put off.
      seemsDone: () => answered && transcript.soundsConclusive,
      close() {
        if (answered && transcript.soundsConclusive) transcript.finish();
        collectUsage(transcript, usageFile);
      },
    };
  },
};

function collectUsage(transcript: Transcript, file: string): void {
  if (!fs.existsSync(file)) return;
  const models = object(parseObject(fs.readFileSync(file, 'utf8'))?.modelMetrics);
  fs.rmSync(file, { force: true });
  for (const usage of Object.values(models).map((model) => object(object(model).usage))) {
    transcript.spend({ inputTokens: number(usage.inputTokens), outputTokens: number(usage.outputTokens) });
  }
}

/** `errorMessage` is the provider's own error, as JSON. */
function failedCallOf(data: Json): ErrorReport {
  const body = parseObject(string(data.errorMessage));
  const resetsAt = number(body?.resets_at);
  return {
    message: string(body?.message) || string(data.errorMessage),
    status: number(data.statusCode),
    kind: data.failureKind === 'transport' ? 'outage' : undefined,
    resetsAt: resetsAt ? resetsAt * 1000 : undefined,
  };
}
