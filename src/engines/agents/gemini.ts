import { type Engine, option, unlessGiven } from '../engine.ts';
import { knownKindOf } from '../failures.ts';
import { number, object, string } from '../json.ts';

export const gemini: Engine = {
  name: 'gemini',
  executable: 'gemini',
  installHint: 'Install Gemini CLI: npm install -g @google/gemini-cli',
  loginHint: 'Start `gemini` once and log in, or set GEMINI_API_KEY.',
  stateDirs: ['.gemini'],
  readsAgentsFile: () => false,

  args: ({ model, resume, extra }) => [
    ...['--output-format', 'stream-json', '--skip-trust'],
    ...unlessGiven(extra, ['--approval-mode', '--yolo', '-y'], ['--approval-mode', 'yolo']),
    ...option('--model', model),
    ...option('--resume', resume),
    ...extra,
  ],

  listen: (transcript) => ({
    event(event) {
      switch (event.type) {
        case 'init':
          return transcript.identify(event.session_id);
        case 'message':
          return event.role === 'assistant' ? transcript.sayMore(string(event.content)) : undefined;
        case 'tool_use':
          return transcript.tool(string(event.tool_id), string(event.tool_name), event.parameters);
        case 'tool_result':
          return transcript.toolResult(string(event.tool_id), event.status === 'success');
        case 'error':
          return event.severity === 'error' ? transcript.fail({ message: string(event.message) }) : undefined;
        case 'result': {
          const stats = object(event.stats);
          transcript.spend({ inputTokens: number(stats.input_tokens), outputTokens: number(stats.output_tokens) });
          if (event.status === 'success') return transcript.finish();
          const message = string(object(event.error).message) || (transcript.error?.message ?? '');
          // The result leaves out the status, which the retries before it had.
          const kind = knownKindOf({ message }) ?? transcript.trouble?.kind;
          return transcript.fail({ message, kind });
        }
      }
    },
    stderrLine(line) {
      if (/^Attempt \d+ failed/.test(line)) transcript.retry({ message: line });
    },
  }),
};
