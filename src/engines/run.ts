import type { AgentCall, AgentResult } from '../core/agent.ts';
import { messageOf } from '../core/errors.ts';
import { startTimer } from '../sys/clock.ts';
import { type Supervised, supervise } from '../sys/supervise.ts';
import { engineNamed } from './catalog.ts';
import type { Engine, EngineSetup } from './engine.ts';
import { type ErrorReport, failureOf } from './failures.ts';
import { type CommandLine, commandLineOf } from './launch.ts';
import { outputReader } from './output-reader.ts';
import { Transcript } from './transcript.ts';
import { verdictOf } from './verdict.ts';
import { type Clock, Watchdog } from './watchdog.ts';

const clock: Clock = { now: () => performance.now(), after: (ms, fire) => startTimer(ms, fire).cancel };

/** Runs one agent to its end. Whatever the engine does comes back as a value; only an unknown name throws. */
export async function runAgent(call: AgentCall, setup: EngineSetup = {}): Promise<AgentResult> {
  const engine = engineNamed(call.engine.name);
  const result = await runOnce(
    engine,
    { ...call, prompt: engine.isShellLine ? call.prompt : asTask(call.prompt) },
    setup,
  );
  if (!call.resume || result.responded || result.failure?.kind !== 'crash') return result;
  // The conversation may have expired, or be another engine's. The prompt stands without it.
  call.onActivity?.({ kind: 'retry', text: 'The last conversation could not be continued. Starting a new one.' });
  return runAgent({ ...call, resume: undefined }, setup);
}

/** A CLI would run a prompt that starts with `/` or `!` as a command of its own, and never show it to the model. */
const asTask = (prompt: string): string => (/^\s*[/!]/.test(prompt) ? `Your task:\n\n${prompt}` : prompt);

async function runOnce(engine: Engine, call: AgentCall, setup: EngineSetup): Promise<AgentResult> {
  const unstarted = { finalMessages: [], responded: false, usage: {} };
  if (call.signal?.aborted) return { end: 'aborted', ...unstarted };
  const commandLine = await commandLineOf(engine, call, setup);
  if (call.signal?.aborted) return { end: 'aborted', ...unstarted };
  if ('message' in commandLine) return { end: 'failed', failure: failureOf(commandLine, engine), ...unstarted };
  return watch(engine, call, commandLine);
}

async function watch(engine: Engine, call: AgentCall, commandLine: CommandLine): Promise<AgentResult> {
  let child: Supervised | undefined;
  const watchdog = new Watchdog(call, clock, () => child?.stop());
  try {
    const transcript = new Transcript(call, watchdog);
    const listener = engine.listen(transcript, call);
    const output = outputReader(listener, transcript);
    child = supervise({
      ...commandLine,
      ...(listener.talk ? { keepStdin: true } : { input: call.prompt, inputAsFile: engine.isShellLine }),
      cwd: call.cwd,
      logFile: call.logFile,
      onStdout(chunk) {
        watchdog.heard();
        output.stdout(chunk);
      },
      onStderr(chunk) {
        watchdog.heard();
        output.stderr(chunk);
      },
    });
    const talking = listener.talk?.(child.stdin).catch((error) => {
      transcript.fail({ kind: 'crash', message: messageOf(error) });
      transcript.hangUp();
    });
    const { code, signal, startError } = await child.done;
    const stopped = watchdog.reason;
    const ending = { code, signal, stopped, stderr: output.end() };
    listener.close?.(ending);
    await talking;
    transcript.flush();
    if (startError) transcript.fail(startFailure(startError));
    return verdictOf(engine, transcript, ending);
  } finally {
    watchdog.dispose();
  }
}

const startFailure = (message: string): ErrorReport => ({
  kind: /ENOENT|EACCES/.test(message) ? 'missing' : 'crash',
  message,
});
