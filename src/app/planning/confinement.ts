import os from 'node:os';
import path from 'node:path';
import type { Config } from '../../core/config.ts';
import { engineNamed } from '../../engines/index.ts';
import { checkSandbox, confine } from '../../sandbox/index.ts';
import type { Confinement } from '../../sys/supervise.ts';
import type { Project } from '../project.ts';

/** The sandbox for an agent of `engine`, or else for a gate, where the config asks for one. */
export async function confinementFor(
  { root, repo, stateDir }: Project,
  config: Config,
  engine?: string,
): Promise<Confinement | undefined> {
  if (!config.defaults.sandbox) return undefined;
  await checkSandbox();
  const absolute = (file: string) =>
    path.resolve(
      root,
      file.replace(/^~(?=\/|$)/, () => os.homedir()),
    );
  const own = engine === undefined ? [] : engineNamed(engine).stateDirs.map((dir) => `~/${dir}`);
  return confine({
    workspace: repo?.top ?? root,
    gitDir: repo?.gitDir,
    commonGitDir: repo?.commonDir,
    stateDir,
    purpose: engine === undefined ? 'gate' : 'agent',
    writable: [...own, ...config.sandbox.writable].map(absolute),
    hidden: config.sandbox.hidden.map(absolute),
    secrets: [],
  });
}
