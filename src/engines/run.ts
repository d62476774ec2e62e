import type { AgentCall, AgentResult } from '../core/agent.ts';
import { messageOf } from '../core/errors.ts';
import { mask } from '../sys/secrets/mask.ts';
import { type Supervised, supervise } from '../sys/supervise.ts';
import { plainText } from '../sys/text.ts';
import { type Billing, billingOf } from './billing.ts';
import { engineNamed } from './catalog.ts';
import type { Engine, EngineSetup } from './engine.ts';
import { failureOf } from './failures.ts';
import { argumentsFor, describeAbsence, environmentOf, locate, type Program, promptFor } from './launch.ts';
import { outputReader } from './output-reader.ts';
import { Transcript } from './transcript.ts';
import { verdictOf } from './verdict.ts';
import { Watchdog } from './watchdog.ts';

interface Job {
  engine: Engine;
  call: AgentCall;
  setup: EngineSetup;
  withheld: Billing['withheld'];
  /** In place of the listener's `newerArgs`, which the CLI has rejected. */
  otherArgs?: string[];
}

/** Runs one agent to its end. Whatever the engine does comes back as a value; only an unknown name throws. */
export async function runAgent(call: AgentCall, setup: EngineSetup = {}): Promise<AgentResult> {
  const engine = engineNamed(call.engine.name);
  const { withheld } = await billingOf(engine.name, setup);
  const result = await start({
    engine,
    setup,
    withheld,
    call: { ...call, prompt: promptFor(engine, plainText(call.prompt)) },
  });
  const isUnexplained = result.failure?.kind === 'crash' || result.failure?.kind === 'unknown';
  if (!call.resume || engine.isShellLine || result.responded || !isUnexplained) return result;
  // The conversation may have expired, or be another engine's. The prompt stands without it.
  call.onActivity?.({ kind: 'retry', text: 'The last conversation could not be continued. Starting a new one.' });
  return runAgent({ ...call, resume: undefined }, setup);
}

async function start(job: Job): Promise<AgentResult> {
  const { engine, call, setup } = job;
  const nothing = { finalMessages: [], responded: false, usage: {} };
  if (call.signal?.aborted) return { end: 'aborted', ...nothing };
  const program = locate(engine, { ...setup, env: environmentOf(engine, call, setup) }, call.cwd);
  if (program) return watch(program, job);
  const failure = failureOf({ kind: 'missing', message: describeAbsence(engine, setup) }, engine);
  return { end: 'failed', failure, ...nothing };
}

async function watch(program: Program, job: Job): Promise<AgentResult> {
  const { engine, call, setup } = job;
  let child: Supervised | undefined;
  const watchdog = new Watchdog(call, { stop: () => child?.stop(), seemsDone: () => listener.seemsDone?.() ?? false });
  const transcript: Transcript = new Transcript(call, watchdog);
  const listener = engine.listen(transcript, call, setup);
  const output = outputReader(listener, transcript, () => watchdog.heard());
  const args = engine.args({ model: call.engine.model, resume: call.resume, extra: setup.args ?? [] });
  const newerArgs = job.otherArgs ?? listener.newerArgs ?? [];
  let refusal: string;
  try {
    child = supervise({
      command: program.command,
      args: argumentsFor(program, [...args, ...newerArgs]),
      cwd: call.cwd,
      // Claude Code will not start where this says that it is inside another.
      env: { CLAUDECODE: undefined, ...environmentOf(engine, call, setup), ...job.withheld },
      ...(listener.talk ? { keepStdin: true } : { input: call.prompt, inputAsFile: engine.isShellLine }),
      logFile: call.logFile,
      sandbox: setup.sandbox,
      onStdout: output.stdout,
      onStderr: output.stderr,
    });
    const talking = listener.talk?.(child.stdin).catch((error) => {
      transcript.fail({ kind: 'crash', message: messageOf(error) });
      transcript.hangUp();
    });
    const { code, signal, startError } = await child.done;
    const ending = { code, signal, stopped: watchdog.reason, stderr: mask(output.end()) };
    listener.close?.(ending);
    await talking;
    transcript.flush();
    if (startError)
      transcript.fail({ kind: /ENOENT|EACCES/.test(startError) ? 'missing' : 'crash', message: startError });
    refusal = `${ending.stderr}\n${transcript.error?.message ?? ''}`;
    const named = newerArgs.some((arg) => arg.startsWith('--') && refusal.includes(arg));
    const rejected = named && !transcript.responded && !ending.stopped;
    if (!rejected) return verdictOf(engine, transcript, ending);
  } finally {
    watchdog.dispose();
  }
  return start({ ...job, otherArgs: (!job.otherArgs && listener.insteadOfNewer?.(refusal)) || [] });
}
