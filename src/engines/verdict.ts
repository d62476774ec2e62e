import type { AgentResult } from '../core/agent.ts';
import type { Ending, Engine } from './engine.ts';
import { ERROR_LABEL } from './error-text.ts';
import { type ErrorReport, failureOf, kindOf, knownKindOf } from './failures.ts';
import type { Transcript } from './transcript.ts';

/** How a call went. Exit codes mislead, so the transcript decides. */
export function verdictOf(engine: Engine, transcript: Transcript, ending: Ending): AgentResult {
  const { finalMessages, responded, conversation, usage, quota } = transcript;
  const facts = { finalMessages, responded, usage, ...(conversation && { conversation }), ...(quota && { quota }) };
  const outcome = outcomeOf(engine, transcript, ending);
  if (typeof outcome === 'string') return { end: outcome, ...facts };
  const failure = failureOf(outcome, engine);
  if (failure.kind === 'unknown' && responded) failure.midway = true;
  return { end: 'failed', failure, ...facts };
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
  const kind = kindOfExit(ending, transcript.responded);
  if (kind === 'crash') return { kind, message: `${describeExit(engine.name, ending)}\n${stderr}` };
  // Start-up notices come first, and would fill a one-line view.
  const lines = stderr.split('\n');
  const telling = lines.findIndex((message) =>
    kind === 'unknown' ? ERROR_LABEL.test(message) : knownKindOf({ message }) === kind,
  );
  return { kind, message: lines.slice(Math.max(0, telling)).join('\n') };
}

function kindOfExit(ending: Ending, responded: boolean): ErrorReport['kind'] {
  // A process that was killed did not get to say why, so whatever is on its stderr is about something else.
  if (ending.signal) return 'crash';
  const report = { message: ending.stderr };
  const saysWhy = responded ? ERROR_LABEL.test(ending.stderr.split('\n').at(-1) ?? '') : ending.stderr !== '';
  return saysWhy && gaveUp(ending) ? kindOf(report) : (knownKindOf(report) ?? 'crash');
}

/** It chose to fail. 2 and 64 are a wrong command line, and 129 to 159 a signal that ended a shell's child. */
export const gaveUp = ({ code }: Ending): boolean =>
  code !== null && ![0, 2, 64].includes(code) && (code < 126 || code > 159);

/** What a shell, or `env` in a script's first line, exits with when it cannot find or execute a program. */
export const couldNotRun = ({ code }: Ending): boolean => code === 126 || code === 127;

export const describeExit = (name: string, { code, signal }: Ending): string =>
  `${name} ${signal ? `was ended by ${signal}` : `exited with code ${code}`} without a final message.`;
