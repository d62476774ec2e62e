// Tells gate output from work, among the files that have turned up in a checkout.
import fs from 'node:fs';
import { birthOf, decodeNames, encodeNames } from '../git/disk.ts';
import { Git } from '../git/git.ts';
import { type Change, Trees } from '../git/trees.ts';
import { type Checkout, isIgnoreFile } from './checkout.ts';

/** How many of the latest files of gate output a story can ask for by name. */
const MOST_RECALLED = 500;

const pathsOf = (changes: readonly Change[]) => new Set(changes.map(({ path }) => path));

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

/**
 * Files such as `.env` were there before the agent, and only its change to the ignore rules shows them.
 * `earlier` are files that agents made for the story.
 */
export async function dropUncovered(checkout: Checkout, earlier: readonly string[]): Promise<void> {
  if (!checkout.changes.some(isIgnoreFile)) return;
  const { parked, since } = checkout.open;
  const isOld = (file: string) => {
    const stat = checkout.stat(file);
    return stat !== undefined && birthOf(stat) < since && !earlier.includes(file);
  };
  const appeared = (await checkout.diff(parked, checkout.tree)).filter(({ before }) => !before);
  const old = await ignoredIn(checkout, parked, [...pathsOf(appeared)].filter(isOld));
  await checkout.markAsOutput(checkout.changes.filter(({ path, before }) => !before && old.has(path)));
}

/** After gates, hooks or a setup. What they have made is gate output unless it is `wanted`; the rest is the agent's. */
export async function sortAfterCommands(checkout: Checkout, wanted: (file: string) => boolean): Promise<void> {
  const { gateOutput } = checkout.options;
  const recalled = [...gateOutput.paths]
    .slice(-MOST_RECALLED)
    .filter((file) => checkout.stat(file)?.isFile() && wanted(file));
  if (recalled.length > 0) gateOutput.change([], recalled);

  const [worked, usersNew] = [pathsOf(checkout.changes), pathsOf(checkout.own.filter(({ before }) => !before))];
  const isUntracked = ({ path, before }: Change) => !before || usersNew.has(path);
  const made = await checkout.readChanges();
  await checkout.markAsOutput(made.filter((one) => isUntracked(one) && !worked.has(one.path) && !wanted(one.path)));
  checkout.park();
}
