import path from 'node:path';
import { namesIn, readText } from '../sys/files.ts';
import type { Git } from './git.ts';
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

/** Oldest first, without a call to git. Undefined where git keeps no such file. */
export function readReflog(gitDir: string, ref: string): Move[] | undefined {
  const lines = readText(path.join(gitDir, 'logs', ref))?.matchAll(/^\w+ (\w+) [^\t\n]*\t?(.*)$/gm);
  return lines && [...lines].map(([, commit = '', message = '']) => ({ commit, message }));
}

/** Whether an agent has had this commit checked out in a worktree. */
export function isFromWorktreeAgent(commonDir: string, commit: string): boolean {
  const dir = path.join(commonDir, 'worktrees');
  const moves = namesIn(dir).flatMap((name) => readReflog(path.join(dir, name), 'HEAD') ?? []);
  return moves.some((move) => move.commit === commit && isAgents(move));
}

/** How a ref got from `from` to `to`, oldest first. It may have moved on since, as when another story lands. */
export async function movesOf(git: Git, ref: string, from?: string, to?: string): Promise<Move[]> {
  const log = (await git.ask(['log', '--walk-reflogs', '--max-count=500', '--format=%H %gs', ref, '--'])) ?? '';
  const moves = [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, commit = '', message = '']) => ({ commit, message }));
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
