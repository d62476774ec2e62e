import fs from 'node:fs';
import path from 'node:path';
import { namesIn, readText } from '../sys/files.ts';
import type { Git } from './git.ts';
import { usesReftable } from './ref-storage.ts';
import { tipOf } from './refs.ts';
import type { Trees } from './trees.ts';

export const AGENT_MARK = 'ralph-agent';
export const RALPH_MARK = 'ralph';

/** What git writes when no mark is set. `update-ref`, `branch -f` and `push` ignore the mark, so they prove nothing. */
const UNMARKED = /^(?:commit|merge|pull|cherry-pick|revert|rebase|reset|am|fetch|checkout)/;
const PLAIN_COMMIT = /^(?:commit(?: \(initial\))?|cherry-pick|revert):/;

export interface Move {
  commit: string;
  message: string;
}

export const isAgents = ({ message }: Move): boolean => message.startsWith(AGENT_MARK);
export const isUsers = (move: Move) => !isAgents(move) && UNMARKED.test(move.message);

/** Newest first. */
async function latestMoves(git: Git, ref: string): Promise<Move[]> {
  const log = (await git.ask(['log', '--walk-reflogs', '--max-count=500', '--format=%H %gs', ref, '--'])) ?? '';
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, commit = '', message = '']) => ({ commit, message }));
}

/** Oldest first, and without a call to git where it is a file. Undefined where git keeps none. */
export async function readReflog(git: Git, gitDir: string, ref: string): Promise<Move[] | undefined> {
  if (usesReftable(gitDir)) {
    const moves = await latestMoves(git, ref);
    return moves.length > 0 ? moves.reverse() : undefined;
  }
  const lines = readText(path.join(gitDir, 'logs', ref))?.matchAll(/^\w+ (\w+) [^\t\n]*\t?(.*)$/gm);
  return lines && [...lines].map(([, commit = '', message = '']) => ({ commit, message }));
}

/** Whether an agent has had this commit checked out in a worktree. */
export async function isFromWorktreeAgent(git: Git, commonDir: string, commit: string): Promise<boolean> {
  const logs = await Promise.all(
    namesIn(path.join(commonDir, 'worktrees')).map((name) =>
      usesReftable(commonDir)
        ? latestMoves(git, `worktrees/${name}/HEAD`)
        : readReflog(git, path.join(commonDir, 'worktrees', name), 'HEAD'),
    ),
  );
  return logs.some((moves) => moves?.some((move) => move.commit === commit && isAgents(move)));
}

/** A reftable does not say when ORIG_HEAD was written. There, this text changes with each reset, merge or rebase. */
export async function resetsIn(git: Git, gitDir: string): Promise<string | undefined> {
  if (!usesReftable(gitDir)) return undefined;
  const entries = '^(reset|merge|pull|rebase)|: (updating HEAD|Fast-forward|Merge made)| \\(start\\): ';
  const args = ['log', '--walk-reflogs', '-E', `--grep-reflog=${entries}`, '--max-count=20', '--date=unix'];
  return (await git.ask([...args, '--format=%h %gd', 'HEAD', '--'])) ?? '';
}

/** Whether git has rewritten the files wholesale after `since`, when `resetsIn` said `resets`. */
export async function wasReset(git: Git, gitDir: string, { since, resets }: { since: number; resets?: string }) {
  if (resets !== undefined) return resets !== (await resetsIn(git, gitDir));
  return (fs.statSync(path.join(gitDir, 'ORIG_HEAD'), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since;
}

/** How a ref got from `from` to `to`, oldest first. It may have moved on since, as when another story lands. */
export async function movesOf(git: Git, ref: string, from?: string, to?: string): Promise<Move[]> {
  const moves = await latestMoves(git, ref);
  const end = Math.max(
    moves.findIndex(({ commit }) => commit === to),
    0,
  );
  const start = moves.findIndex(({ commit }, i) => i >= end && commit === from);
  return moves.slice(end, start === -1 ? undefined : start).reverse();
}

/**
 * Where a branch belongs that has moved from `from` to `to`: at the user's commits, without the agent's.
 * With `suspect`, a move that proves nothing counts as the agent's.
 */
export async function withoutAgent(
  { git, trees }: { git: Git; trees: Trees },
  { ref, from, to, suspect }: { ref: string; from?: string; to: string; suspect: boolean },
): Promise<string | undefined> {
  const moves = await movesOf(git, ref, from, to);
  // `git branch -M` brings the other branch's reflog along, which says nothing about this one.
  if (moves.length === 0 || moves.some(({ message }) => /^Branch: (?:renamed|copied)/.test(message)))
    return suspect ? from : to;
  let [tip, isClean] = [from, true];
  for (const move of moves) {
    // Ralph only ever puts a branch where it belongs.
    if (move.message.startsWith(`${RALPH_MARK}:`)) [tip, isClean] = [move.commit, true];
    else if (suspect ? !isUsers(move) : isAgents(move)) isClean = false;
    else if (isClean) tip = move.commit;
    else if (tip && PLAIN_COMMIT.test(move.message)) tip = await replay(git, trees, move.commit, tip);
    // The user has merged or rewritten what the agent committed. Nothing of theirs may be lost.
    else return to;
  }
  return tip;
}

async function replay(git: Git, trees: Trees, commit: string, onto: string): Promise<string> {
  const [parent, ours, theirs] = await Promise.all(
    [`${commit}^`, onto, commit].map((revision) => tipOf(git, revision)),
  );
  if (!parent || !ours || !theirs || parent.commit === onto) return commit;
  const { tree } = await trees.merge({ base: parent.tree, ours: ours.tree, theirs: theirs.tree, prefer: 'theirs' });
  const [name, email, date, message] = await git.fields([
    'log',
    '-1',
    '-z',
    '--format=%an%x00%ae%x00%aI%x00%B',
    commit,
  ]);
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
  return git.text(['commit-tree', tree, '-p', onto], { input: message, env });
}

/** False where someone else has moved the branch meanwhile, as another slot may. */
export async function undoAgentsMoves(git: Git, ref: string, from?: string, to?: string): Promise<boolean> {
  try {
    await moveRef(git, ref, from, to, "undo the agent's commits");
    return true;
  } catch (error) {
    if ((await git.resolve(ref)) === from) throw error;
    return false;
  }
}

/** Compare-and-swap. An undefined side is a ref that does not exist. */
export function moveRef(git: Git, ref: string, from: string | undefined, to: string | undefined, why: string) {
  const change = to ? [ref, to, from ?? ''] : ['-d', ref];
  return git.bytes(['update-ref', '--no-deref', '-m', `${RALPH_MARK}: ${why}`, ...change]);
}
