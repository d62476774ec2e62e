import { oneLine } from '../core/text.ts';
import { ask } from './ask.ts';
import { engineNamed } from './catalog.ts';
import type { EngineSetup } from './engine.ts';
import { locate } from './launch.ts';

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
  const path = locate(engine, setup);
  if (!path) return {};
  // There is no telling what a program of the user's own would do with `--version`.
  if (engine.executable === '') return { path: engine.isShellLine ? setup.command : path };
  const [about, login] = await Promise.all([
    ask(path, ['--version'], setup.env),
    engine.loginCheck && ask(path, engine.loginCheck.args, setup.env),
  ]);
  const version = about?.code === 0 ? /\d+\.\d+(?:[.-]\w+)*/.exec(oneLine(about.stdout))?.[0] : undefined;
  const loggedIn = login && engine.loginCheck?.read(login);
  return { path, ...(version && { version }), ...(loggedIn !== undefined && { loggedIn }) };
}
