import { printable } from '../../core/text.ts';
import { type Engine, option, unlessGiven } from '../engine.ts';
import { knownKindOf } from '../failures.ts';
import { type Json, object, string } from '../json.ts';
import { sessionUpdateReader } from '../session-updates.ts';
import { projectPath } from '../tool-target.ts';
import type { Transcript } from '../transcript.ts';

const EVENT_TYPES = ['runStarted', 'metadata', 'sessionUpdate', 'runFinished', 'runError'];
const STREAM = ['--output-format', 'stream-json'];
const ENGINE_FLAGS = ['--agent-engine', '--v1', '--v2', '--v3'];

export const kiro: Engine = {
  name: 'kiro',
  executable: 'kiro-cli',
  installHint: 'Install Kiro CLI, kiro-cli: https://kiro.dev/cli',
  loginHint: 'Log in with `kiro-cli login`, or set KIRO_API_KEY.',
  stateDirs: ['.kiro', '.local/share/kiro-cli', '.aws/sso/cache'],
  readsAgentsFile: () => true,
  loginCheck: { args: ['whoami'], read: ({ code }) => code === 0 || undefined },

  args: ({ model, resume, extra }) => [
    ...['chat', '--no-interactive'],
    ...unlessGiven(extra, ['--trust-tools'], ['--trust-all-tools']),
    ...option('--model', model),
    ...option('--resume-id', resume),
    ...extra,
  ],

  listen(transcript, call, { args = [] }) {
    const readUpdate = sessionUpdateReader(transcript, call.cwd);
    const readText = textReader(transcript, call.cwd);
    let streaming = false;
    return {
      newerArgs: unlessGiven(args, ['--output-format'], STREAM),
      // Some builds default to the v1 engine, which has no stream.
      insteadOfNewer: (refusal) =>
        refusal.includes('--agent-engine') ? unlessGiven(args, ENGINE_FLAGS, [...STREAM, '--agent-engine', 'v2']) : [],
      event(event, line) {
        // In text, a line of JSON is just something that the agent or a tool printed.
        streaming ||= !transcript.responded && EVENT_TYPES.includes(string(event.type));
        if (!streaming) return readText(line);
        const data = object(event.data);
        transcript.identify(data.sessionId);
        if (event.type === 'sessionUpdate') readUpdate(object(data.update));
        else if (event.type === 'runError') transcript.fail({ message: string(data.message) });
        else if (event.type === 'runFinished') readEnd(transcript, data);
      },
      line: (line) => (streaming ? undefined : readText(line)),
      seemsDone: () => !streaming && transcript.soundsConclusive,
      close({ code, stopped, stderr }) {
        if (streaming || !transcript.responded) return;
        // Text has no end event, so an error on stderr outweighs exit code 0.
        const endedWell = !stopped && code === 0 && !knownKindOf({ message: stderr });
        if (endedWell || transcript.soundsConclusive) transcript.finish(transcript.message.trim());
      },
    };
  },
};

function readEnd(transcript: Transcript, { status = 'success', finalText, finalTextTruncated }: Json): void {
  if (status !== 'success' && status !== 'completed') {
    transcript.fail(transcript.error ?? { message: `The run ended with the status "${string(status)}".` });
    return;
  }
  transcript.finishWithin(finalTextTruncated && transcript.message ? '' : string(finalText));
}

/** Reads the text that builds without a stream print: `> ` opens a message, and a heading opens a tool's output. */
function textReader(transcript: Transcript, cwd: string): (line: string) => void {
  let started = 0;
  let completed = 0;
  let inTool = false;
  /** Where Kiro colours its own `> `, a plain one is a tool's: npm prints them. */
  let coloured = false;

  return (raw) => {
    const line = printable(raw);
    const marked = line.startsWith('> ');
    coloured ||= marked && !inTool && !raw.startsWith('>');
    const heading = line.includes('(using tool: ') && /^(.*?) ?\(using tool: ([\w-]+)/.exec(line.slice(0, 4000));
    if (heading) {
      const [, subject = '', name = ''] = heading;
      inTool = true;
      transcript.tool(`tool-${++started}`, name, projectPath(subject.replace(/^[^:]*: /, ''), cwd));
    } else if (completed < started && /^ - Completed in [\d.]+s/.test(line)) {
      transcript.startMessage();
      transcript.toolResult(`tool-${++completed}`, true);
      inTool = completed < started;
    } else if (marked && !(coloured && raw.startsWith('>'))) {
      inTool = false;
      transcript.sayMore(`${line.slice(2)}\n`);
    } else if (!inTool && !/^\s*▸ (Credits|Time)/.test(line) && (line.trim() || transcript.message)) {
      transcript.sayMore(`${line}\n`);
    }
  };
}
