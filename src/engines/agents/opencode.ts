import { type Engine, option, unlessGiven } from '../engine.ts';
import { type ErrorReport, knownKindOf } from '../failures.ts';
import { type Json, number, object, string, sum } from '../json.ts';

const KINDS = new Map<unknown, ErrorReport['kind']>([
  ['ProviderAuthError', 'login'],
  ['ContextOverflowError', 'too-long'],
]);

/** Where compacting does not help, OpenCode goes on compacting for ever. */
const MAX_OVERFLOWS = 3;

export const opencode: Engine = {
  name: 'opencode',
  executable: 'opencode',
  installHint: 'Install OpenCode: npm install -g opencode-ai',
  loginHint: "Log in with `opencode auth login`, or set your provider's API key.",
  reportsCost: true,
  stateDirs: ['.config/opencode', '.local/share/opencode', '.local/state/opencode', '.cache/opencode'],
  readsAgentsFile: () => true,

  args: ({ model, resume, extra }) => [
    ...['run', '--format', 'json', '--auto'],
    // Only its log tells of an error that it is waiting out.
    ...unlessGiven(extra, ['--print-logs', '--log-level'], ['--print-logs', '--log-level', 'ERROR']),
    // Without a title it spends a model call on one.
    ...(resume ? ['--session', resume] : unlessGiven(extra, ['--title'], ['--title', 'Ralph'])),
    ...option('--model', model),
    ...extra,
  ],

  listen(transcript) {
    let overflows = 0;
    /** The step after an overflow is a summary of the conversation, and not the agent speaking. */
    let compacting = false;
    /** A step that stops is the last only if no other follows. */
    let stopped = false;
    /** Why OpenCode itself failed. Its event calls that a "server error", and only its log has the cause. */
    let ownFault: string | undefined;

    function readTool(part: Json): void {
      const state = object(part.state);
      overflows = 0;
      transcript.tool(string(part.callID), string(part.tool), state.input);
      transcript.toolResult(string(part.callID), state.status === 'completed' && !object(state.metadata).exit);
    }

    function readStepFinish(part: Json): void {
      const tokens = object(part.tokens);
      const cache = object(tokens.cache);
      transcript.spend({
        inputTokens: sum(tokens.input, cache.read, cache.write),
        outputTokens: sum(tokens.output, tokens.reasoning),
        costUsd: number(part.cost),
      });
      stopped = !compacting && part.reason !== 'tool-calls';
      compacting = false;
    }

    function readError(error: Json): void {
      const report = reportOf(error);
      stopped = false;
      transcript.fail(report);
      compacting = report.kind === 'too-long';
      if (compacting && ++overflows >= MAX_OVERFLOWS) transcript.hangUp();
    }

    return {
      event(event) {
        transcript.identify(event.sessionID);
        const part = object(event.part);
        switch (event.type) {
          case 'step_start':
            stopped = false;
            return compacting ? undefined : transcript.progress();
          case 'text':
            if (part.synthetic) stopped = false;
            else if (!compacting) transcript.say(string(part.text));
            return;
          case 'tool_use':
            return readTool(part);
          case 'step_finish':
            return readStepFinish(part);
          case 'error':
            return readError(object(event.error));
        }
      },
      stderrLine(line) {
        const logged = /message="stream error".* small=false .*error\.error="(?:AI_\w+: )?(.*)"/.exec(line);
        if (logged?.[1]) transcript.retry({ message: logged[1] });
        ownFault = /message=failed ref=\S+ error="((?:[^"\\]|\\.)+)"/.exec(line)?.[1] ?? ownFault;
      },
      seemsDone: () => stopped && transcript.soundsConclusive,
      close() {
        if (stopped) transcript.finish();
        else if (ownFault && transcript.error?.kind === 'crash')
          transcript.fail({ message: ownFault, kind: knownKindOf({ message: ownFault }) ?? 'crash' });
      },
    };
  },
};

function reportOf(error: Json): ErrorReport {
  const data = object(error.data);
  const retryAfter = Number(string(object(data.responseHeaders)['retry-after']));
  return {
    message: string(data.message) || string(error.name),
    status: number(data.statusCode),
    kind: data.ref ? 'crash' : KINDS.get(error.name),
    resetsAt: retryAfter > 0 ? Date.now() + retryAfter * 1000 : undefined,
  };
}
