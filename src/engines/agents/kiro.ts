import { printable } from '../../core/text.ts';
import { type Engine, option, unlessGiven } from '../engine.ts';
import { kindOf } from '../failures.ts';
import { type Json, object, string } from '../json.ts';
import { sessionUpdateReader } from '../session-updates.ts';

export const kiro: Engine = {
  name: 'kiro',
  executable: 'kiro-cli',
  installHint: 'Install Kiro CLI, kiro-cli: https://kiro.dev/cli',
  loginHint: 'Log in with `kiro-cli login`, or set KIRO_API_KEY.',
  stateDirs: ['.kiro', '.local/share/kiro-cli', '.aws/sso/cache'],
  readsAgentsFile: () => true,
  loginCheck: { args: ['whoami'], read: ({ code }) => code === 0 || undefined },
  helpArgs: ['chat', '--help'],

  args: ({ model, resume, extra, help = '' }) => [
    ...['chat', '--no-interactive'],
    ...unlessGiven(extra, ['--trust-tools'], ['--trust-all-tools']),
    // Older builds print text only, and reject the flag.
    ...(help.includes('stream-json')
      ? unlessGiven(extra, ['--output-format'], ['--output-format', 'stream-json'])
      : []),
    ...option('--model', model),
    ...option('--resume-id', resume),
    ...extra,
  ],

  listen(transcript, call) {
    const readUpdate = sessionUpdateReader(transcript, call.cwd);
    let streaming = false;
    let tools = 0;
    /** In text, what follows a tool's heading is its output, until the agent speaks again. */
    let inTool = false;

    function readEvent(type: unknown, data: Json): void {
      transcript.identify(data.sessionId);
      if (type === 'sessionUpdate') readUpdate(object(data.update));
      else if (type === 'runError') transcript.fail({ message: string(data.message) });
      else if (type === 'runFinished') {
        if (/error|fail|cancel/i.test(string(data.status))) {
          transcript.fail(transcript.error ?? { message: `The run ended as ${string(data.status)}.` });
        } else transcript.finish(transcript.message || string(data.finalText));
      }
    }

    function readText(raw: string): void {
      const line = printable(raw);
      const tool = /^(.*?)\s*\(using tool: ([\w-]+)[^)]*\)\s*$/.exec(line.slice(0, 4000));
      if (tool) {
        inTool = true;
        transcript.tool(`tool-${++tools}`, tool[2] ?? '', tool[1]?.replace(/^[^:]*: /, ''));
      } else if (inTool && /^ - Completed in [\d.]+s/.test(line)) {
        inTool = false;
        transcript.toolResult(`tool-${tools}`, true);
      } else if (line.startsWith('> ')) {
        inTool = false;
        transcript.sayMore(`${line.slice(2)}\n`);
      } else if (!inTool && (line.trim() || transcript.message)) transcript.sayMore(`${line}\n`);
    }

    return {
      event(event, line) {
        streaming ||= /^(run[A-Z]\w+|metadata|sessionUpdate)$/.test(string(event.type)) && !transcript.responded;
        if (streaming) readEvent(event.type, object(event.data));
        else readText(line);
      },
      line: (line) => (streaming ? undefined : readText(line)),
      close({ code, stopped, stderr }) {
        if (streaming || stopped || code !== 0 || !transcript.responded) return;
        // Text has no end event, and a limit may end the run with exit code 0.
        const concluded = call.isConclusive?.(transcript.message);
        if (concluded || kindOf({ message: stderr }) === 'crash') transcript.finish(transcript.message.trimEnd());
      },
    };
  },
};
