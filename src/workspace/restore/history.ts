// Puts HEAD and the branches back as they were before an agent had them.
import type { Git } from '../../git/git.ts';
import {
  AGENT_MARK,
  isAgents,
  isUsers,
  type Move,
  movesOf,
  RALPH_MARK,
  readReflog,
  undoAgentsMoves,
  withoutAgent,
} from '../../git/reflog.ts';
import { branchName, keep, MAIN_BRANCH, type Refs, readRefs, STASH, tipOf } from '../../git/refs.ts';
import type { Trees } from '../../git/trees.ts';

interface Repository {
  git: Git;
  trees: Trees;
  gitDir: string;
}

export interface Note {
  text: string;
  /** The ref that has what was undone. */
  saved?: string;
}

interface Restored {
  refs: Refs;
  /** The tree that the agent's files are built on, where that is not the one it was given. */
  origin?: string;
  notes: Note[];
}

/** Whether the user, and not the agent, made the last switch of branches. */
export async function userSwitched({ git }: Repository): Promise<boolean> {
  const moves = await movesOf(git, 'HEAD');
  const latest = moves.findLast((move) => isAgents(move) || /^(checkout|rebase)/.test(move.message));
  return latest !== undefined && !isAgents(latest);
}

/** `undone` names the ref for commits that would otherwise be lost. With `stay`, HEAD is left where it is. */
export async function restoreHistory(
  repository: Repository,
  before: Refs,
  now: Refs,
  { undone, stay }: { undone: string; stay: boolean },
): Promise<Restored> {
  const { git } = repository;
  const own = before.branch;
  const notes: Note[] = [];
  const moved = now.branch !== own || now.head?.commit !== before.head?.commit;
  const moves = await movesOfHead(repository, before.head?.commit, now.head?.commit);
  const jump = moved && !stay ? await lastJump(git, moves, before.head?.commit) : undefined;
  // `git branch -f main` leaves no mark, but the user has no reason to point a branch at where the agent has been.
  const visited = new Set([...moves.map(({ commit }) => commit), own && before.head?.commit]);
  let changed = false;

  for (const ref of new Set([...Object.keys(before.tips), ...(own ? [own] : [])])) {
    const [from, to] = [before.tips[ref], now.tips[ref]];
    const isUsersToDelete = stay || (ref !== own && !MAIN_BRANCH.test(branchName(ref)));
    if (from === to || ref === STASH) continue;
    if (from && !to && isUsersToDelete) {
      notes.push(...(await keepDeleted(git, ref, from, undone)));
      continue;
    }
    const suspect = !stay && (ref === own || visited.has(to));
    const tip = to ? await withoutAgent(repository, { ref, from, to, suspect }) : from;
    if (tip === to) continue;
    await undoAgentsMoves(git, ref, to, tip);
    changed = true;
    const isFolded = ref === own && to === now.head?.commit && (!from || (await git.isAncestor(from, to ?? from)));
    if (isFolded) continue;
    notes.push({ text: `put back the branch ${branchName(ref)}`, saved: to && (await keep(git, undone, to)) });
  }

  if (moved && !stay) notes.push(...(await returnHead(git, before, now)));
  const refs = moved || changed ? await readRefs(git) : now;
  const users = now.branch !== own && !stay ? await usersOrigin(git, moves, now, refs) : undefined;
  return { refs, notes, origin: users ?? (await originOf(git, before, refs, jump)) };
}

/** A deletion leaves no trace of who made it, so the branch stays away, and only its commits are kept. */
async function keepDeleted(git: Git, ref: string, tip: string, undone: string): Promise<Note[]> {
  if (!(await git.ask(['rev-list', '-1', tip, '--not', '--branches', '--remotes', '--tags', '--']))) return [];
  const text = `kept the commits of ${branchName(ref)}, a branch that was deleted while an agent worked`;
  return [{ text, saved: await keep(git, undone, tip) }];
}

/** Where the user has left the run's branch and moved on, as with a commit on main, the files are built on that. */
async function usersOrigin(git: Git, moves: readonly Move[], now: Refs, restored: Refs): Promise<string | undefined> {
  const latest = moves.findLast(isUsers)?.commit;
  if (!latest || !now.head || !(await git.isAncestor(latest, now.head.commit))) return undefined;
  // Their commit has been replayed where it stood on one of the agent's.
  const tip = now.branch && restored.tips[now.branch] !== now.head.commit ? restored.tips[now.branch] : latest;
  const origin = await tipOf(git, tip ?? latest);
  return origin?.commit === restored.head?.commit ? undefined : origin?.tree;
}

async function returnHead(git: Git, { branch, head }: Refs, now: Refs): Promise<Note[]> {
  const reason = ['-m', `${RALPH_MARK}: return`];
  if (!branch) await git.bytes(['update-ref', '--no-deref', ...reason, 'HEAD', head?.commit ?? '']);
  if (!branch || now.branch === branch) return [];
  await git.bytes(['symbolic-ref', ...reason, 'HEAD', branch]);
  return [{ text: `returned to ${branchName(branch)}, where this run commits` }];
}

/** HEAD's moves since the agent got it at `from`. Without a reflog, only where it has ended up is known. */
async function movesOfHead({ git, gitDir }: Repository, from?: string, to?: string): Promise<Move[]> {
  const log = (await readReflog(git, gitDir, 'HEAD')) ?? (to ? [{ commit: to, message: '' }] : []);
  const since = log.slice(log.findLastIndex(({ commit }) => commit === from) + 1);
  // A branch that is deleted or unborn is logged as all zeros.
  return since.filter(({ commit }) => /[^0]/.test(commit));
}

/** Where HEAD was last put by a reset, a checkout or the like. Committing and amending touch no file. */
async function lastJump(git: Git, moves: readonly Move[], from: string | undefined): Promise<string | undefined> {
  if (moves.length === 0) return from;
  const subjects = await git.lines(['log', '--no-walk', '--format=%s', ...moves.map(({ commit }) => commit), '--']);
  const isCommit = ({ message }: Move) => subjects.some((subject) => message === `${AGENT_MARK}: ${subject}`);
  return moves.findLast((move) => !isCommit(move))?.commit ?? from;
}

/** The newest commit under `jump` that is not the agent's own, unless that is where the branch is now. */
async function originOf(git: Git, before: Refs, { head }: Refs, jump: string | undefined): Promise<string | undefined> {
  const given = before.head;
  if (!jump || !given || !head || (await git.isAncestor(head.commit, jump))) return undefined;
  if (await git.isAncestor(given.commit, jump)) return given.tree;
  const known = [given.commit, ...Object.entries(before.tips).flatMap(([ref, tip]) => (ref === STASH ? [] : [tip]))];
  const fork = await git.ask(['merge-base', jump, ...new Set(known)]);
  return fork && (await tipOf(git, fork))?.tree;
}
