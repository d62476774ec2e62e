import { StringDecoder } from 'node:string_decoder';
import type { Ending, Engine } from '../engine.ts';
import { errorInText, mentionsWork } from '../error-text.ts';
import { type ErrorReport, kindOf, knownKindOf } from '../failures.ts';
import { couldNotRun, describeExit, gaveUp } from '../verdict.ts';

/** Any line of shell: the prompt on stdin, and stdout as the final message. */
export const command: Engine = {
  name: 'command',
  executable: '',
  installHint: 'Check the command given with --engine-command, or as `engine_command` in the config.',
  loginHint: 'Log in to the agent that the command starts.',
  stateDirs: [],
  readsAgentsFile: () => false,
  isShellLine: true,
  args: ({ extra }) => extra,

  listen(transcript, { prompt }) {
    const decoder = new StringDecoder('utf8');
    return {
      stdout: (chunk) => transcript.sayMore(decoder.write(chunk)),
      seemsDone: () => transcript.soundsConclusive,
      close(ending) {
        if (transcript.soundsConclusive) return transcript.finish();
        if (ending.stopped) return;
        const error = errorOf(ending, transcript.message, prompt);
        if (!error) return transcript.finish();
        // Where stdout held only the error, no model has answered.
        if (error.message.trim() === transcript.message.trim()) transcript.responded = false;
        transcript.fail(error);
      },
    };
  },
};

/** An unknown program may put its errors on stdout, and its agent's words on stderr. */
function errorOf(ending: Ending, stdout: string, prompt: string): ErrorReport | undefined {
  const { code, signal, stderr } = ending;
  const crash = { kind: 'crash', message: `${describeExit('The command', ending)}\n${stderr}` } as const;
  if (couldNotRun(ending)) return { kind: 'missing', message: stderr || crash.message };
  if (signal) return crash;
  const hasFailed = code !== 0;
  const inStdout = errorInText(stdout, { prompt, hasFailed, hasWorked: false });
  const inStderr =
    hasFailed || !stdout ? errorInText(stderr, { prompt, hasFailed, hasWorked: stdout !== '' }) : undefined;
  const told = [inStderr, inStdout].filter((error) => error !== undefined);
  const known = told.find(({ kind }) => kind !== 'unknown' && kind !== 'crash');
  if (known) return known;
  if (stdout) return hasFailed ? told.find(({ kind }) => kind === 'unknown') : undefined;
  if (!hasFailed) return undefined;
  // Only what no tool's output and no stack trace comes with is likely to pass.
  const report = { message: stderr };
  const mayPass =
    stderr && gaveUp(ending) && !mentionsWork(stderr) && !knownKindOf(report) && kindOf(report) === 'unknown';
  return mayPass ? report : crash;
}
