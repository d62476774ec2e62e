// Tells gateOutput from work, among the files that have turned up in a checkout.
import fs from 'node:fs';
import path from 'node:path';
import { birthOf, decodeNames, encodeNames } from '../git/disk.ts';
import { Git } from '../git/git.ts';
import { type Change, Trees } from '../git/trees.ts';
import type { Checkout } from './checkout.ts';
import { cacheFolderOf } from './gate-output.ts';

/** File times come from a clock that lags by up to this much. */
export const CLOCK_LAG_MS = 10;
/** How many of the latest pieces of gateOutput a story can ask for by name. */
const MOST_RECALLED = 500;

export const isIgnoreFile = (change: Pick<Change, 'path'>): boolean => path.basename(change.path) === '.gitignore';

const pathsOf = (changes: readonly Change[]) => new Set(changes.map(({ path }) => path));

async function untrackedAmong(checkout: Checkout, folders: readonly string[]): Promise<Set<string>> {
  const untracked = new Set<string>();
  for (const folder of new Set(folders))
    if (!(await checkout.git.resolve(`${await checkout.headTree()}:${folder}`))) untracked.add(folder);
  return untracked;
}

/** A cache folder becomes gateOutput as a whole, unless git or the story has other files in it. */
export async function markAsOutput(checkout: Checkout, changes: readonly Change[]): Promise<void> {
  if (changes.length === 0) return;
  const files = pathsOf(changes);
  const inUse = new Set(checkout.changes.map(({ path }) => (files.has(path) ? undefined : cacheFolderOf(path))));
  const unused = [...files].flatMap((file) => cacheFolderOf(file) ?? []).filter((folder) => !inUse.has(folder));
  const folders = await untrackedAmong(checkout, unused);
  const loose = [...files].filter((file) => !folders.has(cacheFolderOf(file) ?? ''));
  checkout.options.gateOutput.change([...folders, ...loose]);
  await checkout.refresh();
}

/** Which of `files` the ignore rules of `tree` cover. Git reads rules only from disk, so they get a folder there. */
async function ignoredIn(checkout: Checkout, tree: string, files: readonly string[]): Promise<Set<string>> {
  if (files.length === 0) return new Set();
  const dir = checkout.file('rules');
  fs.rmSync(dir, { recursive: true, force: true });
  fs.mkdirSync(dir);
  const git = new Git(dir, { GIT_DIR: checkout.gitDir, GIT_WORK_TREE: dir });
  const everything = await checkout.trees.diff(await checkout.headTree({ tips: {} }), tree);
  await new Trees(git, checkout.options.dir).write(everything.filter(isIgnoreFile));
  const { stdout } = await git.try(['check-ignore', '--no-index', '-z', '--stdin'], {
    input: encodeNames(files.map((file) => `./${file}`).join('\0')),
  });
  return new Set(
    decodeNames(stdout)
      .split('\0')
      .map((name) => name.slice('./'.length)),
  );
}

/** Files such as `.env`, which were there before the agent, and which only its change to the ignore rules shows. */
async function uncovered(checkout: Checkout): Promise<Set<string>> {
  const { parked, since } = checkout.open;
  const isOld = (file: string) => {
    const stat = checkout.stat(file);
    return stat !== undefined && birthOf(stat) < since;
  };
  const appeared = (await checkout.diff(parked, checkout.tree)).filter(({ before }) => !before);
  return ignoredIn(checkout, parked, [...pathsOf(appeared)].filter(isOld));
}

/** After an agent: what is new in the snapshot, yet not its work. `earlier` are files that agents made for the story. */
export async function sweepAfterAgent(checkout: Checkout, earlier: readonly string[]): Promise<void> {
  const added = checkout.changes.filter(({ before }) => !before);
  const caches = await untrackedAmong(
    checkout,
    added.flatMap(({ path }) => cacheFolderOf(path) ?? []),
  );
  const old = checkout.changes.some(isIgnoreFile) ? await uncovered(checkout) : undefined;
  await markAsOutput(
    checkout,
    added.filter(({ path }) => caches.has(cacheFolderOf(path) ?? '') || (old?.has(path) && !earlier.includes(path))),
  );
}

/** After gates, hooks or a setup that began at `since`. Returns whether they changed anything that can land. */
export async function sweep(checkout: Checkout, _since: number, wanted: (file: string) => boolean): Promise<boolean> {
  const { gateOutput } = checkout.options;
  const recalled = [...gateOutput.paths]
    .slice(-MOST_RECALLED)
    .filter((file) => checkout.stat(file)?.isFile() && wanted(file));
  if (recalled.length > 0) gateOutput.change([], recalled);

  const work = checkout.changes;
  const made = await checkout.glance();
  const [worked, usersNew] = [pathsOf(work), pathsOf(checkout.own.filter(({ before }) => !before))];
  const isUntracked = ({ path, before }: Change) => !before || usersNew.has(path);
  // A file that was there when the agent stopped is the agent's, whatever a gate then does to it.
  await markAsOutput(
    checkout,
    made.filter((change) => !worked.has(change.path) && isUntracked(change) && !wanted(change.path)),
  );
  checkout.park();
  return made.some(({ path }) => checkout.isWork(path));
}
