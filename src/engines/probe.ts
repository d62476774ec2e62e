import { oneLine } from '../core/text.ts';
import { Excerpt } from '../sys/output.ts';
import { supervise } from '../sys/supervise.ts';
import { engineNamed } from './catalog.ts';
import type { EngineSetup } from './engine.ts';
import { locate } from './launch.ts';

const PATIENCE_MS = 15_000;
const MAX_ANSWER = 64 * 1024;

/** A field is absent where it cannot be told. No `path` means that the engine is not installed. */
export interface EngineProbe {
  path?: string;
  version?: string;
  loggedIn?: boolean;
}

/** Looks on PATH, and starts no process. */
export const isInstalled = (name: string, setup: EngineSetup = {}): boolean =>
  locate(engineNamed(name), setup) !== undefined;

/** Asks the CLI for its version and its login. No model is called. */
export async function probeEngine(name: string, setup: EngineSetup = {}): Promise<EngineProbe> {
  const engine = engineNamed(name);
  const program = locate(engine, setup);
  if (!program) return {};
  const path = program.line ?? program.command;
  // There is no telling what a program of the user's own would do with `--version`.
  if (engine.executable === '') return { path };
  const [about, login] = await Promise.all([
    ask(path, ['--version'], setup),
    engine.loginCheck && ask(path, engine.loginCheck.args, setup),
  ]);
  const version = about?.code === 0 && /\d+\.\d+(?:[.-]\w+)*/.exec(oneLine(about.stdout || about.stderr))?.[0];
  const loggedIn = login && engine.loginCheck?.read(login);
  return { path, ...(version && { version }), ...(loggedIn !== undefined && { loggedIn }) };
}

/** Runs one of the CLI's own commands, without the variables in `withheld`. */
export async function askEngine(name: string, args: string[], setup: EngineSetup, withheld: Record<string, undefined>) {
  const program = locate(engineNamed(name), setup);
  return program && ask(program.command, args, { env: { ...setup.env, ...withheld } });
}

/** Undefined where the CLI gives no answer: some wait for a login instead. */
async function ask(command: string, args: string[], { env }: { env?: Record<string, string | undefined> }) {
  const stdout = new Excerpt(MAX_ANSWER);
  const stderr = new Excerpt(MAX_ANSWER);
  const { code } = await supervise({
    command,
    args,
    env,
    cwd: process.cwd(),
    timeoutMs: PATIENCE_MS,
    onStdout: (chunk) => stdout.push(chunk),
    onStderr: (chunk) => stderr.push(chunk),
  }).done;
  return code === null ? undefined : { code, stdout: stdout.text(), stderr: stderr.text() };
}
