import { landingsIn } from '../../core/landings.ts';
import { text } from '../../core/markdown.ts';
import type { Ending } from '../../core/outcome.ts';
import type { Story } from '../../core/plan.ts';
import { describeProof } from '../../core/proof.ts';
import type { RunOptions } from '../../core/settings.ts';
import type { StoryRecord } from '../../core/state.ts';
import { clip } from '../../core/text.ts';
import { commitsIn } from '../../git/history.ts';
import { currentBranch } from '../../git/refs.ts';
import { quoted } from '../forge/posts.ts';
import { readAt } from '../views/branch-plans.ts';
import { reportedView } from '../views/report.ts';
import { type Following, tipOf } from './following.ts';
import { ASKS, type Request } from './requests.ts';

const LONGEST_BACKGROUND = 5000;

export interface Outcome {
  /** For the reply, in Markdown. */
  text: string;
  /** The reply asks something. */
  keys?: string[];
}

const describe = ({ id, title, description, criteria }: Story) =>
  [`${id}: ${title}`, description && clip(description, 1500), ...criteria.map((one) => `- ${one}`)]
    .filter(Boolean)
    .join('\n');

/** The stories that the work has to keep true, and what their plans ask of it. With a `file`, those that changed it. */
export async function backgroundOf(following: Following, file?: string): Promise<{ text: string; gates: string[] }> {
  const { project, branch, pull } = following;
  const { work } = await reportedView(project, { branch, base: pull.base });
  const own = work.stories.filter(({ landings = [] }) => landings.some(({ isInBase }) => !isInBase));
  const near = own.filter(({ landings = [] }) => landings.some(({ files }) => file && files?.includes(file)));
  const [stories, gates]: [Story[], string[]] = [[], []];
  for (const { file: planFile } of work.plans) {
    const plan = planFile && (await readAt(project, planFile, { branch, tip: await tipOf(following) }));
    if (!plan) continue;
    const among = (some: typeof own) =>
      plan.stories.filter(({ id }) => some.some((one) => one.plan === planFile && one.id === id));
    stories.push(...among(near.length > 0 ? near : own));
    const usersOwn = among(near.filter(({ source }) => !source));
    gates.push(...plan.gates.map(({ command }) => command), ...usersOwn.flatMap(({ verify }) => verify));
  }
  const told = clip(stories.map(describe).join('\n\n'), LONGEST_BACKGROUND);
  return { text: told && `For background, the branch has done this already:\n\n${told}`, gates };
}

/** In the checkout where that is on the branch. Otherwise the checkout is left alone. */
export async function runOnBranch(following: Following, work: RunOptions) {
  const { project, git, branch, agents } = following;
  const worktree = (await currentBranch(git)) !== branch;
  agents.isRunning = true;
  return agents.run(project, { ...work, branch, worktree }).finally(() => {
    agents.isRunning = false;
  });
}

/** The reply about work that has landed since `before`, as its commit tells it. */
export async function landedSince({ git }: Pick<Following, 'git'>, before: string, tip: string, title: string) {
  // A rebase makes new commits of earlier fixes, which may have the same title.
  const replaced = landingsIn(await commitsIn(git, [before, `^${tip}`])).map(({ run }) => run);
  const landing = landingsIn(await commitsIn(git, [tip, `^${before}`])).findLast(
    (one) =>
      !replaced.includes(one.run) &&
      title.toLowerCase().startsWith(one.title.replaceAll('\\', '').replace(/…$/, '').toLowerCase()),
  );
  if (!landing?.commit) return undefined;
  const { summary, caveats = [], gates, proof, review } = landing.evidence;
  const facts = [
    gates.length > 0 && `Gates: ${gates.map(({ name, status }) => `${name} ${status}`).join(', ')}.`,
    proof && `Proof: ${describeProof(proof) || proof.level}.`,
    review && 'A review has passed it.',
  ];
  const words = [summary, ...caveats.map((one) => `Caveat: ${one}`)].filter(Boolean).join('\n\n');
  const details = [words && quoted(words), text(facts.filter(Boolean).join(' '))].filter(Boolean).join('\n\n');
  return { commit: landing.commit, details };
}

function whyNot(ending: Ending, story: StoryRecord | undefined): Outcome {
  if (story?.question)
    return { text: `Nothing was changed. The agent says:\n\n${quoted(story.question)}`, keys: [ASKS] };
  const reason = story?.failure?.reason ?? story?.blocked ?? ending.message;
  return {
    text: `Ralph could not do this, and has committed nothing:\n\n${quoted(reason)}\n\nComment again to have it try again.`,
  };
}

export async function fix(following: Following, request: Request): Promise<Outcome> {
  const { record } = following;
  const [key = ''] = request.keys;
  // A kill may have come between the landing and the reply.
  if (record.underWay?.key !== key) record.underWay = { key, tip: await tipOf(following) };
  const before = record.underWay.tip;
  record.save();
  const landed = async () => {
    const found = await landedSince(following, before, await tipOf(following), request.title);
    if (found) record.isUnpushed = true;
    return found && { text: `Done in ${found.commit}.\n\n${found.details}` };
  };
  const earlier = await landed();
  if (earlier) return earlier;

  const background = await backgroundOf(following, request.thread?.path);
  const advice = 'If nothing should be changed, change nothing, and say why. Your summary is posted as the reply.';
  const task = [request.title, request.text, advice, background.text].filter(Boolean).join('\n\n');
  const { ending, story, halt } = await runOnBranch(following, {
    task,
    isOutside: true,
    verifyCommand: background.gates,
  });
  const done = await landed();
  if (done) return ending.reason === 'red-gate' ? { text: `${done.text}\n\n${quoted(ending.message)}` } : done;
  if (halt) throw halt;
  return whyNot(ending, story);
}
