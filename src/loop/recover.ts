// Finishes the guarding that a killed run left undone. It starts no agent and runs no gate, and is safe to repeat.
import { sameBytes } from '../core/carry-over.ts';
import { sameStory } from '../core/identity.ts';
import type { Plan, RawPlanFiles, Story } from '../core/plan.ts';
import { listOf } from '../core/text.ts';
import { guardPlan, putAside } from './guard-plan.ts';
import type { AbandonedTurn, Services } from './ports.ts';
import { discardEdits } from './review.ts';
import { type StoryContext, storyOf, tell } from './story-context.ts';
import { guard } from './verify.ts';

export async function recoverTurn(services: Services, { role, job, given, seen }: AbandonedTurn): Promise<void> {
  const workspace = services.workspace(job.slot);
  const story = storyOf(job, given);
  if (!story) return workspace.guard.endTurn();
  const context = { services, workspace, job, story, planFiles: given, signal: new AbortController().signal };
  const left = workspace.planFiles.read();
  // A landing's first step is to mark the story.
  const expected = role === 'land' && story.state === 'open' ? given.plan?.mark(story.id, 'done') : given.plan;
  const agents = seen ?? expected?.bytes;
  const users = given.plan && !sameBytes(left.plan, agents) ? await usersPlan(context, given.plan, agents) : undefined;

  if (role === 'implement') return takeBack(context, { ...left, plan: agents }, users);
  saveProgress(context, left);
  context.planFiles = { ...given, plan: users ?? given.plan };
  if (given.plan && seen && !sameBytes(seen, given.plan.bytes) && !users)
    putAside(context, given.plan, seen, 'the review');
  workspace.planFiles.write(context.planFiles, left);
  if (role === 'review') return discardEdits(context);
  workspace.guard.endTurn();
}

async function takeBack(context: StoryContext, agents: RawPlanFiles, users: Plan | undefined): Promise<void> {
  const { services, workspace, job } = context;
  for (const note of await workspace.guard.restoreAfterAgent()) tell(context, note);
  // Before the guards write the plan files, so that another kill cannot come between that and the user's edits.
  if (users)
    await services.planStore.update(
      ({ progress }) => ({ plan: users, progress }),
      undefined,
      workspace.planFiles.read(),
    );
  await guardPlan(context, { own: [job.story], returned: agents });
  workspace.planFiles.write(
    { ...context.planFiles, plan: users ?? context.planFiles.plan },
    workspace.planFiles.read(),
  );
  await guard(context);
  workspace.guard.endTurn();
}

/** The plan as the user has edited it since the kill. Undefined where their edits are on top of an agent's damage. */
async function usersPlan(
  context: StoryContext,
  given: Plan,
  agents: Uint8Array | undefined,
): Promise<Plan | undefined> {
  const { services, workspace, story } = context;
  const left = workspace.planFiles.read().plan;
  if (!left) return undefined;
  const seen = await services.readEdits(given, agents);
  const plan =
    seen.damage.length === 0
      ? await services.parsePlan(given.file, left, given.list).catch(() => undefined)
      : undefined;
  if (!plan) {
    putAside(context, given, left, 'a run that was killed, or after it');
    return undefined;
  }
  const isDone = (one: Story) => sameStory(plan, one)?.state === 'done';
  const marked = given.stories.filter((one) => one.state !== 'done' && isDone(one)).map(({ id }) => id);
  const unseen = marked.filter((id) => !seen.marked.includes(id));
  // An agent can outlive its run. Where its own story was marked after the kill, any other mark may be its as well.
  const doubted = unseen.includes(story.id) ? unseen : [];
  if (doubted.length > 0) {
    const text = `reopened ${listOf(doubted)}, which the agent may have marked. If you did: ralph story done ID`;
    tell(context, { text });
  }
  const claims = given.stories.filter((one) => isDone(one) && [...seen.marked, ...doubted].includes(one.id));
  return claims.reduce((result, one) => result.mark(sameStory(plan, one)?.id ?? one.id, 'open'), plan);
}

/** What a reviewer or an unfinished landing wrote there has to go, but some of it may be the user's. */
function saveProgress(context: StoryContext, { progress }: RawPlanFiles): void {
  const file = context.workspace.planFiles.paths.progress;
  if (!file || !progress || progress === context.planFiles.progress) return;
  tell(context, { text: `put back ${file}`, saved: context.workspace.guard.save(file, progress) });
}
