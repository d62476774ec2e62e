// Between runs, two snapshots tell a story's unfinished work in the checkout from the user's own changes.
import fs from 'node:fs';
import path from 'node:path';
import { gitOf, type Project } from '../../config/project.ts';
import { keep, keptRef } from '../../git/refs.ts';
import { readJson } from '../../sys/files.ts';
import type { Checkpoint } from '../checkout.ts';
import { slotDir } from '../run-scope.ts';

const slotOf = ({ stateDir }: Project) => slotDir(stateDir, 'checkout');
const checkpointOf = (project: Project) => readJson<Checkpoint>(path.join(slotOf(project), 'checkpoint.json'));

/** Puts both under a ref, out of reach of `git gc`. */
export async function keepHeldWork(project: Project, run: string): Promise<void> {
  const [git, point] = [gitOf(project), checkpointOf(project)];
  if (!git || !point) return;
  const base = await git.commitTree(point.base, point.refs.head?.commit, 'Without the unfinished work');
  await keep(git, keptRef('saved', run, 'stopped'), await git.commitTree(point.parked, base, 'When Ralph stopped'));
}

/** A killed run had no chance to keep them. True where they are gone, and the checkpoint now is too. */
export async function forgetCollectedWork(project: Project): Promise<boolean> {
  const [git, point] = [gitOf(project), checkpointOf(project)];
  if (!git || !point) return false;
  const found = await Promise.all([point.base, point.parked].map((tree) => git.ask(['cat-file', '-e', tree])));
  if (!found.includes(undefined)) return false;
  fs.rmSync(slotOf(project), { recursive: true });
  return true;
}
