// A commit holds only a pointer to a submodule's commit, so any other change in there has to be undone.
import path from 'node:path';
import { looksGenerated } from '../../core/generated.ts';
import type { LeftOut } from '../../core/left-out.ts';
import { listOf } from '../../core/text.ts';
import { encodeNames, statIn } from '../../git/disk.ts';
import { Git } from '../../git/git.ts';
import { isAgents, movesOf, RALPH_MARK } from '../../git/reflog.ts';
import { type Tip, tipOf } from '../../git/refs.ts';
import { Snapshots } from '../../git/snapshots.ts';
import { submodulesIn } from '../../git/submodules.ts';
import { type Change, reversed, Trees } from '../../git/trees.ts';
import type { GuardNote } from '../../loop/ports.ts';
import type { Checkout } from '../checkout.ts';
import type { SavedWork } from '../saved.ts';

/** By folder: its HEAD, and its files with the user's edits. */
export type SubmoduleStates = Record<string, { head: Tip; tree: string }>;

async function look(checkout: Checkout, folder: string) {
  const git = new Git(path.join(checkout.git.dir, folder));
  const head = await tipOf(git, 'HEAD');
  if (!head) return undefined;
  const index = path.resolve(git.dir, await git.text(['rev-parse', '--git-path', 'index']));
  const { tree } = await new Snapshots(git, checkout.file('submodule.index')).takeAll(index);
  return { git, head, tree };
}

export async function noteSubmodules(checkout: Checkout): Promise<SubmoduleStates> {
  const states: SubmoduleStates = {};
  for (const folder of await submodulesIn(checkout.git.dir)) {
    const state = await look(checkout, folder);
    if (state) states[folder] = { head: state.head, tree: state.tree };
  }
  return states;
}

/** The commit under those that the agent has made, and that no remote is known to have. */
async function underAgentsCommits(git: Git, head: Tip, given: Tip | undefined): Promise<Tip | undefined> {
  const latest = (await movesOf(git, 'HEAD')).at(-1);
  if (head.commit === given?.commit || (latest && !isAgents(latest))) return undefined;
  const known = ['--remotes', '--tags', 'FETCH_HEAD', ...(given ? [given.commit] : [])];
  const [oldest] = await git.lines(['rev-list', '--ignore-missing', '--reverse', head.commit, '--not', ...known, '--']);
  return oldest ? (given ?? tipOf(git, `${oldest}^`)) : undefined;
}

interface Circumstances {
  before: SubmoduleStates;
  saved: SavedWork;
  /** Whether the story may commit in this one. */
  isAllowed(folder: string): boolean;
  /** What has changed after this time is the user's. */
  until: number;
}

/** Leaves each submodule on a commit that a clone can fetch, with the user's edits and no others. */
export async function restoreSubmodules(checkout: Checkout, { before, saved, isAllowed, until }: Circumstances) {
  const [leftOut, notes]: [LeftOut[], GuardNote[]] = [[], []];
  for (const folder of await submodulesIn(checkout.git.dir)) {
    const now = await look(checkout, folder);
    if (!now) continue;
    const { git } = now;
    const trees = new Trees(git, checkout.options.dir);
    const was = before[folder] && (await git.resolve(`${before[folder].tree}^{tree}`)) ? before[folder] : undefined;
    const under = await underAgentsCommits(git, now.head, was?.head);
    const target = under && !isAllowed(folder) ? under : now.head;
    const usersEdits = was && { base: was.head.tree, ours: target.tree, theirs: was.tree, prefer: 'theirs' as const };
    const wanted = usersEdits ? (await trees.merge(usersEdits)).tree : target.tree;

    const dirty = new Map((await trees.diff(target.tree, now.tree)).map((change) => [change.path, change]));
    // A build may write beside the sources, and the user's own untracked files have copies elsewhere.
    const isUntracked = (file: string) => dirty.has(file) && !dirty.get(file)?.before;
    const isToStay = ({ path: file, before: old }: Change) =>
      (statIn(git.dir, file)?.ctimeMs ?? 0) > until ||
      (isUntracked(file) && (old !== undefined || looksGenerated(file)));
    const changes = (await trees.diff(wanted, now.tree)).filter((change) => !isToStay(change));
    const files = changes.map((change) => change.path);
    const isRefused = target !== now.head || files.some((file) => dirty.has(file));
    if (isRefused) {
      const patch = await git.bytes(['diff-tree', '-r', '--patch', '--binary', wanted, now.tree]);
      const copy = saved.keepCopy(`${folder}.patch`, patch);
      leftOut.push({ path: `${folder}/`, cause: 'submodule', saved: copy });
      notes.push({ text: `put back the submodule ${folder}`, saved: copy });
      await git.bytes(['update-ref', '-m', `${RALPH_MARK}: undo the agent's commits`, 'HEAD', target.commit]);
      const paths = ['--pathspec-from-file=-', '--pathspec-file-nul'];
      await git.try(['--literal-pathspecs', 'reset', '--quiet', ...paths], { input: encodeNames(files.join('\0')) });
    } else if (files.length > 0) {
      notes.push({ text: `put back your changes in the submodule ${folder}: ${listOf(files)}` });
    }
    if (under && !isRefused) leftOut.push({ path: `${folder}/`, cause: 'unpushed' });
    await trees.write(changes.map(reversed));
  }
  return { leftOut, notes };
}
