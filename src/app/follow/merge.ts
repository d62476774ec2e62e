// Brings other people's commits into the branch. The branch only ever gets a merge that has passed the gates.
import path from 'node:path';
import { RalphError } from '../../core/errors.ts';
import { code } from '../../core/markdown.ts';
import { clip, listOf, oneLine, shellQuote } from '../../core/text.ts';
import { requireFree, requireIdentity } from '../../git/branch.ts';
import { commitsIn } from '../../git/history.ts';
import { branchRef, currentBranch, keep } from '../../git/refs.ts';
import { followerDir } from '../../store/follower.ts';
import { acquireLock } from '../../store/lock.ts';
import { audit } from '../audit.ts';
import { quoted } from '../forge/posts.ts';
import { fetchBranch } from '../forge/transfer.ts';
import { reportedView } from '../views/report.ts';
import { Ended } from './agents.ts';
import { backgroundOf, landedSince } from './fix.ts';
import { type Following, tipOf } from './following.ts';
import { keyFor, settle } from './record.ts';
import { trialMerge, trialRebase } from './trial-merge.ts';

/** With the checkout's files, where that is on the branch. The user's uncommitted changes stay. */
async function moveBranch(following: Following, from: string, to: string): Promise<void> {
  const { project, git, branch } = following;
  const lock = acquireLock(project.stateDir, { run: 'of `ralph pr`' });
  try {
    if ((await currentBranch(git)) !== branch || (await tipOf(following)) !== from) {
      if ((await currentBranch(git)) !== branch) await requireFree(git, branch);
      await git.bytes(['update-ref', branchRef(branch), to, from]);
      return;
    }
    await git.try(['update-index', '-q', '--refresh']);
    const { code: status, stderr } = await git.try(['reset', '--quiet', '--keep', to]);
    if (status === 0) return;
    throw new RalphError(
      'locked',
      `Uncommitted changes are in the way of new commits on ${branch}: ${clip(oneLine(stderr), 300)}`,
      {
        next: 'Commit or stash them, or switch to another branch.',
      },
    );
  } finally {
    lock.release();
  }
}

function taskOf(title: string, left: readonly string[]): string {
  const what =
    left.length > 0
      ? `These files have conflicts, most of them between markers:\n${left.map((name) => `- ${name}`).join('\n')}\n\nResolve them so that the changes of both sides hold.`
      : 'Git found no conflict in the code, but the gates fail on the result. Mend that, so that the changes of both sides hold.';
  return `${title}\n\nHEAD is that merge: HEAD^1 is this branch, and HEAD^2 the other side. ${what} Add nothing new. A merge counts as a refactoring.`;
}

async function gatesOn({ project, agents, signal }: Following, commit: string, subject: string, more: string[]) {
  const { sandbox, gateTimeout, verifyCommand = [] } = agents.options;
  const options = { signal, sandbox, gateTimeout, verifyCommand: [...verifyCommand, ...more] };
  const [result] = await audit(project, { ...options, commits: [{ commit, subject }] });
  signal.throwIfAborted();
  return result;
}

/** The commit that has the files to use, and the reply. Without a commit, the reply says why. */
async function verified(following: Following, merged: string, left: string[], name: string, title: string) {
  const { project, git, agents } = following;
  const { gates } = await backgroundOf(following);
  const result = left.length === 0 ? await gatesOn(following, merged, title, gates) : undefined;
  if (result?.holds) return { commit: merged, text: result.gates.length > 0 ? 'The gates pass on it.' : '' };
  // The work on a branch of its own, and a state folder too: to the user, the last run is still one of their branch.
  const aside = { ...project, stateDir: path.join(followerDir(project.stateDir), 'merge') };
  const ref = branchRef(name);
  if (!(await git.resolve(ref))) await git.bytes(['update-ref', ref, merged, '']);
  const landed = async () => landedSince(following, await tipOf(following), await git.text(['rev-parse', ref]), title);
  let found = await landed();
  if (!found) {
    const files = left.map((file) => shellQuote(path.relative(project.root, path.join(git.dir, file)))).join(' ');
    const noMarkers = left.length > 0 ? [`! cat -- ${files} 2>/dev/null | grep -E '^(<{7}|>{7}) '`] : [];
    const work = { task: taskOf(title, left), isOutside: true, verifyCommand: [...gates, ...noMarkers] };
    const { ending, story, halt } = await agents.run(
      aside,
      { ...work, branch: name, worktree: true },
      { startsRed: true },
    );
    found = await landed();
    if (!found && halt) throw halt;
    if (!found) return { text: quoted(story?.question ?? story?.failure?.reason ?? ending.message) };
  }
  return { commit: found.commit, text: found.details };
}

interface Other {
  commit: string;
  name: string;
  /** Where git finds no conflict, the forge can do this merge itself. */
  onlyOnConflict: boolean;
}

/** `commit` is the merge, where it has been made. Undefined where there was no need. */
async function merge(following: Following, other: Other) {
  const { project, git, branch, pull, say } = following;
  const tip = await tipOf(following);
  const plans = (await reportedView(project, { branch, base: pull.base })).work.plans.flatMap(({ file }) => file ?? []);
  const { commit: merged, conflicts, left } = await trialMerge(project, git, [tip, other.commit], plans);
  if (conflicts.length === 0 && other.onlyOnConflict) return undefined;
  await requireIdentity(git);
  const title = `Merge ${other.name} into ${branch}`;
  say('title', conflicts.length > 0 ? `${title}, with conflicts in ${listOf(conflicts)}` : title);
  const name = `ralph/${keyFor('merge', tip, other.commit)}`;
  const { commit: work, text } = await verified(following, merged, left, name, title);
  let commit: string | undefined;
  if (work) {
    const body = work === merged ? '' : await git.text(['log', '-1', '--format=%b', work]);
    const signs = (await git.ask(['config', '--type=bool', 'commit.gpgSign'])) === 'true';
    const args = ['commit-tree', ...(signs ? ['-S'] : []), `${work}^{tree}`, '-p', tip, '-p', other.commit];
    commit = await git.text(args, { input: `${title}\n\n${body}` });
    following.record.isUnpushed = true;
    following.record.save();
    await moveBranch(following, tip, commit);
  }
  await git.try(['update-ref', '-d', branchRef(name)]);
  return { commit, text, files: listOf(conflicts.map(code), 20) };
}

/** What was not pushed yet goes on top of a rewritten branch. A merge would bring back the commits that were replaced. */
async function replayed(following: Following, fork: string, ours: string, theirs: string): Promise<string> {
  const { git, branch, remote, record } = following;
  await requireIdentity(git);
  const hasMerge = await git.text(['rev-list', '--merges', `${fork}..${ours}`]);
  const tip = hasMerge ? undefined : await trialRebase(git, fork, [ours, theirs]);
  if (!tip || !(await gatesOn(following, tip, branch, (await backgroundOf(following)).gates))?.holds) {
    throw new Ended(
      `Someone has rewritten ${branch}, and the commits that are not pushed yet do not fit on it. Nothing is lost.`,
      1,
      `On ${branch}, run \`git pull --rebase ${shellQuote(remote)} ${shellQuote(branch)}\`, then: ralph pr --follow`,
    );
  }
  const now = await commitsIn(git, [tip, `^${theirs}`]);
  for (const { commit, message } of await commitsIn(git, [ours, `^${fork}`])) {
    const copy = now.find((one) => one.message === message)?.commit ?? tip;
    for (const reply of record.replies) reply.text = reply.text.replaceAll(commit, copy);
  }
  record.save();
  return tip;
}

/** Takes in what others have pushed to the branch. Returns the forge's tip. */
export async function catchUp(following: Following): Promise<string | undefined> {
  const { git, branch, remote, say } = following;
  const [theirs, ours] = [await fetchBranch(following, 'head', branch), await tipOf(following)];
  if (!theirs || (await git.isAncestor(theirs, ours))) return theirs;
  if (await git.isAncestor(ours, theirs)) {
    await moveBranch(following, ours, theirs);
    say('info', `Took the commits that others have pushed to ${branch}.`);
    return theirs;
  }
  // The last of our commits that the forge has had.
  const fork = await git.ask(['merge-base', '--fork-point', `refs/remotes/${remote}/${branch}`, ours]);
  if (fork && !(await git.isAncestor(fork, theirs))) {
    const tip = fork === ours ? theirs : await replayed(following, fork, ours, theirs);
    const kept = await keep(git, `refs/ralph/replaced/${ours.slice(0, 12)}`, ours);
    await moveBranch(following, ours, tip);
    say('info', `Someone has rewritten ${branch}, and Ralph goes on from there. The old commits are under ${kept}`);
    return theirs;
  }
  if ((await merge(following, { commit: theirs, name: `${remote}/${branch}`, onlyOnConflict: false }))?.commit)
    return theirs;
  throw new Ended(
    `Could not merge what others have pushed to ${branch}. Nothing is lost.`,
    1,
    `On ${branch}, run \`git pull --no-rebase ${shellQuote(remote)} ${shellQuote(branch)}\`, then: ralph pr --follow`,
  );
}

/** Git is asked, and not the forge: Gitea calls every draft unmergeable, and GitHub may not know yet. */
export async function mendConflict(following: Following): Promise<void> {
  const { git, pull, record, isFirst } = following;
  const [base, tip] = [await fetchBranch(following, 'base', pull.base), await tipOf(following)];
  const key = keyFor('conflict', base ?? '', tip);
  if (!base || record.handled.includes(key) || (await git.isAncestor(base, tip))) return;
  const tries = record.tries.conflict ?? 0;
  if (tries >= following.agents.settings.maxAttempts && !isFirst('conflict')) return;
  const result = await merge(following, { commit: base, name: pull.base, onlyOnConflict: true });
  record.tries.conflict = result && !result.commit ? tries + 1 : 0;
  if (!result) {
    record.handled.push(key);
    return record.save();
  }
  const { commit, files, text } = result;
  const lead = commit
    ? `Merged ${code(pull.base)} in ${commit}, which mends the conflict in ${files}.`
    : `This conflicts with ${code(pull.base)} in ${files}. Ralph could not mend that, so it needs you:`;
  settle(record, { keys: [key], text: `${lead}\n\n${text}` });
}
