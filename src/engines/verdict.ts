import type { AgentResult } from '../core/agent.ts';
import type { Ending, Engine } from './engine.ts';
import { type ErrorReport, failureOf, kindOf } from './failures.ts';
import type { Transcript } from './transcript.ts';

/** How a call went. Exit codes mislead, so the transcript decides. */
export function verdictOf(engine: Engine, transcript: Transcript, ending: Ending): AgentResult {
  const { finalMessages, responded, conversation, usage, quota } = transcript;
  const facts = { finalMessages, responded, usage, ...(conversation && { conversation }), ...(quota && { quota }) };
  const outcome = outcomeOf(engine, transcript, ending);
  return typeof outcome === 'string'
    ? { end: outcome, ...facts }
    : { end: 'failed', failure: failureOf(outcome, engine), ...facts };
}

function outcomeOf(engine: Engine, transcript: Transcript, ending: Ending): AgentResult['end'] | ErrorReport {
  const { stopped, stderr } = ending;
  if (transcript.concluded) return 'finished';
  if (stopped === 'aborted') return 'aborted';
  if (transcript.resting && stopped !== 'stuck') return 'finished';
  const reported = transcript.error ?? transcript.trouble;
  if (reported) return { ...reported, resetsAt: reported.resetsAt ?? transcript.trouble?.resetsAt };
  if (stopped === 'idle' && !transcript.responded) {
    return {
      kind: 'outage',
      message: `${engine.name} stayed silent: nothing came from the model.\n${stderr}`,
      remedy: 'It may be waiting out a limit, or for a login. If it is only slow, raise --idle-timeout.',
    };
  }
  if (stopped === 'idle' || stopped === 'timeout') return stopped;
  if (!transcript.responded && couldNotRun(ending)) return { kind: 'missing', message: stderr };
  // A process that was killed did not get to say why, so whatever is on its stderr is about something else.
  const kind = ending.signal ? 'crash' : kindOf({ message: stderr });
  if (kind === 'crash') return { kind, message: `${describeExit(engine.name, ending)}\n${stderr}` };
  // Start-up notices come first, and would fill a one-line view.
  const lines = stderr.split('\n');
  const telling = lines.findIndex((message) => kindOf({ message }) === kind);
  return { kind, message: lines.slice(Math.max(0, telling)).join('\n') };
}

/** What a shell, or `env` in a script's first line, exits with when it cannot find or execute a program. */
export const couldNotRun = ({ code }: Ending): boolean => code === 126 || code === 127;

export const describeExit = (name: string, { code, signal }: Ending): string =>
  `${name} ${signal ? `was ended by ${signal}` : `exited with code ${code}`} without a final message.`;
