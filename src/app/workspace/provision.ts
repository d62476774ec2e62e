// Makes a fresh worktree usable: the ignored files that the config lists, submodules, and the setup command.
import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../../core/config.ts';
import { RalphError } from '../../core/errors.ts';
import type { Gate, GateResult } from '../../core/gate.ts';
import { gateFailure } from '../../core/judge.ts';
import { detectSetup } from '../../gates/index.ts';
import { Git } from '../../git/git.ts';
import { readBytes } from '../../sys/files.ts';
import { matches, reachesInto } from './globs.ts';

/** Copies what `globs` match among the files that git does not track. Returns their paths from the root. */
export async function copyIn(from: string, to: string, globs: readonly string[]): Promise<string[]> {
  if (globs.length === 0) return [];
  const entries = await new Git(from).fields(['ls-files', '-z', '--others', '--directory']);
  const files = entries.flatMap((entry) => {
    if (!entry.endsWith('/') || matches(entry.slice(0, -1), globs)) return [entry];
    const inside = reachesInto(entry, globs)
      ? fs.readdirSync(path.join(from, entry), { recursive: true, encoding: 'utf8' })
      : [];
    return inside.map((name) => entry + name);
  });
  const wanted = files.filter((file) => matches(file.replace(/\/$/, ''), globs));
  const options = { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE };
  for (const file of wanted) fs.cpSync(path.join(from, file), path.join(to, file), options);
  return wanted;
}

/** The command that a worktree needs, and a stamp that changes when it has to run again. */
export function setupOf(config: Config, root: string, top: string): { gate: Gate; stamp: string } | undefined {
  const detected = detectSetup(root);
  const submodules = fs.existsSync(path.join(top, '.gitmodules')) && 'git submodule update --init --recursive';
  const command = config.setup ?? [submodules, detected?.command].filter(Boolean).join(' && ');
  if (command.trim() === '') return undefined;
  const locks = detected?.lockfiles.map((file) => readBytes(path.join(root, file))?.toString('latin1')) ?? [];
  return { gate: { name: 'setup', command }, stamp: [command, ...locks].join('\0') };
}

export const setupFault = (result: GateResult): RalphError =>
  new RalphError(
    'config',
    `A worktree could not be prepared: ${gateFailure(result).reason.replace('setup gate', 'setup')}`,
    {
      next: 'Set `setup` in the config to a command that works in a fresh clone, and list the ignored files that it needs under `copy`.',
    },
  );
