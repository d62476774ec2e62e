// Puts git back in order after an agent: the agent's commits become plain changes, and what it wiped returns.
import path from 'node:path';
import { listOf } from '../../core/text.ts';
import { clearStaleLocks, copyIndex, installIndex, isSameIndex } from '../../git/indexes.ts';
import { operationIn } from '../../git/operation.ts';
import { lockOfRef } from '../../git/ref-storage.ts';
import { resetsIn, wasReset } from '../../git/reflog.ts';
import { type Refs, readRefs, STASH } from '../../git/refs.ts';
import { advanceIndex } from '../../git/staging.ts';
import type { Change, Merge } from '../../git/trees.ts';
import { readText } from '../../sys/files.ts';
import type { Checkout } from '../checkout.ts';
import { type Note, restoreHistory, userSwitched } from './history.ts';
import { hasChanged, readStash, restoreSharedStash, restoreStash } from './stash.ts';

const usersIndex = (checkout: Checkout) => checkout.file('user.index');

export async function noteGitState(checkout: Checkout): Promise<void> {
  const { git, gitDir, open } = checkout;
  const [stash, resets] = await Promise.all([readStash(checkout, open.refs.tips[STASH]), resetsIn(git, gitDir)]);
  copyIndex(checkout.index, usersIndex(checkout));
  Object.assign(open, { since: Date.now(), stash, resets });
  open.began ??= open.since;
  checkout.save();
}

interface Circumstances {
  /** The ref for what would otherwise be lost. */
  undone: string;
  /** The user may have used git since. */
  afterKill: boolean;
  /** Takes what is no part of the work out of the snapshot. */
  sortFiles(): Promise<void>;
}

export async function restoreGitState(
  checkout: Checkout,
  { undone, afterKill, sortFiles }: Circumstances,
): Promise<Note[]> {
  const { git, gitDir, options, open } = checkout;
  const before = open.refs;
  await clearStaleLocks(locksOf(checkout));
  const [now] = await Promise.all([readRefs(git), checkout.refresh()]);
  await sortFiles();
  if (options.leavesHistory) return [];

  const stay = afterKill && now.branch !== before.branch && (await userSwitched(checkout));
  const hasReset = await wasReset(git, gitDir, open);
  const abandoned = stay ? [] : await abandonOperation(checkout, now);
  const { refs, origin, notes } = await restoreHistory(checkout, before, now, { undone, stay });
  await takeInUsersCommits(checkout, refs);
  if (stay) return notes;
  await installIndex(usersIndex(checkout), checkout.index);

  const stashes = { before: open.stash ?? [], now: await readStash(checkout, now.tips[STASH]), undone };
  const isShared = afterKill || before.branch === undefined;
  const leftStash = !isShared && hasChanged(stashes);
  const rewound = leftStash || (origin !== undefined && now.branch !== before.branch);
  const wiped = await putBackWiped(checkout, { origin, rewound, usedGit: hasReset || leftStash });
  const stashNotes = await (isShared ? restoreSharedStash : restoreStash)(checkout, stashes);
  return [...abandoned, ...notes, ...stashNotes, ...wiped];
}

function locksOf({ gitDir, options, open }: Checkout): string[] {
  const { branch } = open.refs;
  const ofBranch = branch ? [lockOfRef(options.commonDir, branch)] : [];
  return [path.join(gitDir, 'index.lock'), lockOfRef(gitDir, 'HEAD'), ...ofBranch];
}

/** Ends a merge or the like that was left half done. A file with conflict markers goes back to the agent's side. */
async function abandonOperation(checkout: Checkout, now: Refs): Promise<Note[]> {
  const { git, gitDir } = checkout;
  const operation = await operationIn(git, gitDir);
  // A `git stash pop` that conflicts is no operation, and keeps its entry.
  if (!operation && (!now.tips[STASH] || isSameIndex(checkout.index, usersIndex(checkout)))) return [];
  // In a rebase, the agent's side is the commit that is being replayed.
  const agentsStage = operation === 'rebase' ? '3' : '2';
  const unmerged = (await git.fields(['ls-files', '--unmerged', '-z'])).flatMap((line): Change[] => {
    const [, mode = '', oid = '', stage, file = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(line) ?? [];
    return stage === agentsStage ? [{ path: file, after: { mode, oid } }] : [];
  });
  const hasMarkers = ({ path: file }: Change) => /^<{7} /m.test(readText(path.join(git.dir, file)) ?? '');
  await checkout.write(unmerged.filter((change) => checkout.isWork(change.path) && hasMarkers(change)));
  if (!operation) return [];
  await git.try([operation, '--quit']);
  return [{ text: `ended the ${operation} that the agent had left half done` }];
}

async function takeInUsersCommits(checkout: Checkout, refs: Refs): Promise<void> {
  const { open } = checkout;
  if (refs.head?.commit === open.refs.head?.commit) {
    open.refs = refs;
    return;
  }
  await advanceIndex(checkout, usersIndex(checkout), await checkout.headTree(), await checkout.headTree(refs));
  await checkout.rebase(open.base, refs);
}

interface Traces {
  /** The tree that the agent's files are built on, where it has left the one that it was given. */
  origin?: string;
  /** It is certain that git has put older files on the disk. */
  rewound: boolean;
  usedGit: boolean;
}

/** Brings back landed content and the user's changes. */
async function putBackWiped(checkout: Checkout, { origin, rewound, usedGit }: Traces): Promise<Note[]> {
  const { trees, open, options } = checkout;
  if (origin === undefined && checkout.own.length === 0) return [];
  // Without commits, earlier stories' work is in the base too, and a later story may well delete some of it.
  const isProtected = (file: string) => usedGit || origin !== undefined || (options.usersFiles?.has(file) ?? true);
  const merge: Merge = {
    base: origin ?? (await checkout.headTree()),
    ours: checkout.tree,
    theirs: open.base,
    prefer: 'ours',
    only: (file) => checkout.isWork(file) && isProtected(file),
  };
  const plain = await trees.mergeChanges(merge);
  // After a rewind, a clash is no edit of those lines: the agent wrote without having seen them.
  const wroteBlind = rewound || ((usedGit || origin !== undefined) && plain.changes.length > 0);
  const { changes } =
    wroteBlind && plain.conflicts.length > 0 ? await trees.mergeChanges({ ...merge, prefer: 'both' }) : plain;
  await checkout.write(changes);
  const isUsersNew = (file: string) => checkout.own.some(({ path, before }) => path === file && !before);
  const displaced = plain.conflicts.filter((file) => isUsersNew(file) && (checkout.stat(file)?.isDirectory() ?? true));
  return [
    ...noteOn(
      changes.map(({ path }) => path),
      (files) => `put back what the agent had wiped from ${files}`,
    ),
    ...noteOn(displaced, (files) => `the work has taken the place of your ${files}, still under refs/ralph/saved`),
  ];
}

const noteOn = (files: readonly string[], text: (list: string) => string): Note[] =>
  files.length === 0 ? [] : [{ text: text(listOf(files)) }];
