// Puts HEAD, the branches and the stash back as they were before an agent had them.
import fs from 'node:fs';
import path from 'node:path';
import type { Git } from './git.ts';
import { isAgents, moveRef, movesOf, RALPH_MARK, withoutAgent } from './reflog.ts';
import { branchName, keep, type Refs, readRefs, STASH, tipOf } from './refs.ts';
import type { Trees } from './trees.ts';

export interface Site {
  git: Git;
  trees: Trees;
  gitDir: string;
}

export interface Restored {
  refs: Refs;
  /** The tree that the agent's files are built on, where that is not the one it was given. */
  origin?: string;
  notes: { text: string; saved?: string }[];
}

/** The file that shows an operation to be under way, and the command that it belongs to. */
export const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply/applying': 'am',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick',
};

export const operationIn = (gitDir: string): string | undefined =>
  Object.entries(OPERATIONS).find(([file]) => fs.existsSync(path.join(gitDir, file)))?.[1];

/** Whether the user, and not the agent, made the last switch of branches. */
export async function userSwitched({ git }: Site): Promise<boolean> {
  const moves = await movesOf(git, 'HEAD', undefined);
  const latest = moves.findLast((move) => isAgents(move) || /^(checkout|rebase)/.test(move.message));
  return latest !== undefined && !isAgents(latest);
}

/** `undone` names the ref for commits that would otherwise be lost. With `stay`, HEAD is left where it is. */
export async function restoreHistory(
  site: Site,
  before: Refs,
  now: Refs,
  { undone, stay }: { undone: string; stay: boolean },
): Promise<Restored> {
  const { git, gitDir } = site;
  const operation = operationIn(gitDir);
  if (operation && !stay) await git.try([operation, '--quit']);
  const notes: Restored['notes'] = [];
  const own = before.branch;
  let changed = false;

  for (const ref of new Set([...Object.keys(before.tips), ...(own ? [own] : [])])) {
    const [from, to] = [before.tips[ref], now.tips[ref]];
    if (from === to || ref === STASH || (!to && (ref !== own || stay))) continue;
    // `git branch -f main` leaves no mark, but the user has no reason to point a branch at the agent's HEAD.
    const suspect = !stay && (ref === own || (own !== undefined && to === now.head?.commit));
    const tip = to ? await withoutAgent(site, { ref, from, to, suspect }) : from;
    if (tip === to) continue;
    await moveRef(git, ref, to, tip, "undo the agent's commits");
    changed = true;
    const isFolded = ref === own && to === now.head?.commit && (!from || (await git.isAncestor(from, to ?? from)));
    if (!isFolded)
      notes.push({ text: `put back the branch ${branchName(ref)}`, saved: to && (await keep(git, undone, to)) });
  }
  const stash = before.tips[STASH];
  if (
    stash &&
    stash !== now.tips[STASH] &&
    !stay &&
    !(await movesOf(git, STASH, undefined)).some(({ commit }) => commit === stash)
  ) {
    await git.bytes(['update-ref', '--create-reflog', '-m', 'put back by Ralph', STASH, stash]);
    notes.push({ text: 'put back your stash' });
  }

  const moved = now.branch !== own || now.head?.commit !== before.head?.commit;
  if (moved && !stay) {
    if (!own)
      await git.bytes(['update-ref', '--no-deref', '-m', `${RALPH_MARK}: return`, 'HEAD', before.head?.commit ?? '']);
    else if (now.branch !== own) await git.bytes(['symbolic-ref', '-m', `${RALPH_MARK}: return`, 'HEAD', own]);
    if (own && now.branch !== own) notes.push({ text: `returned to ${branchName(own)}, which the agent had left` });
  }
  const refs = moved || changed ? await readRefs(git) : now;
  return { refs, notes, origin: moved && !stay ? await originOf(git, before, refs, now.head?.commit) : undefined };
}

/** The newest commit under the agent's HEAD that is not the agent's own. */
async function originOf(git: Git, before: Refs, refs: Refs, agents: string | undefined): Promise<string | undefined> {
  const [given, head] = [before.head, refs.head];
  if (!agents || !given || !head) return undefined;
  if (await git.isAncestor(head.commit, agents)) return undefined;
  if (await git.isAncestor(given.commit, agents)) return given.tree;
  const known = [given.commit, ...Object.entries(before.tips).flatMap(([ref, tip]) => (ref === STASH ? [] : [tip]))];
  const fork = await git.ask(['merge-base', agents, ...new Set(known)]);
  return fork && (await tipOf(git, fork))?.tree;
}
