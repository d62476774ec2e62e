import os from 'node:os';
import path from 'node:path';
import type { Project } from '../config/project.ts';
import type { Config } from '../core/config.ts';
import { engineNamed } from '../engines/index.ts';
import { checkSandbox, confine } from '../sandbox/index.ts';
import type { Confinement } from '../sys/supervise.ts';

interface Confined {
  purpose: 'agent' | 'gate' | 'commit';
  engine?: string;
  /** Beyond what the config and the engine name. */
  writable?: string[];
}

/** The sandbox around a project's checkout. */
export function confinement(
  { root, repo, stateDir }: Project,
  { sandbox }: Config,
  { purpose, engine, writable = [] }: Confined,
): Confinement {
  const absolute = (file: string) => path.resolve(root, file.replace(/^~(?=\/|$)/, os.homedir));
  const enginesOwn = engine === undefined ? [] : engineNamed(engine).stateDirs.map((dir) => `~/${dir}`);
  return confine({
    workspace: repo?.top ?? root,
    gitDir: repo?.gitDir,
    commonGitDir: repo?.commonDir,
    stateDir,
    purpose,
    writable: [...enginesOwn, ...sandbox.writable, ...writable].map(absolute),
    hidden: sandbox.hidden.map(absolute),
    secrets: [],
  });
}

/** Outside a run: the sandbox for an agent of `engine`, or else for a gate, where the config asks for one. */
export async function confinementFor(
  project: Project,
  config: Config,
  engine?: string,
): Promise<Confinement | undefined> {
  if (!config.defaults.sandbox) return undefined;
  await checkSandbox();
  return confinement(project, config, { purpose: engine === undefined ? 'gate' : 'agent', engine });
}
