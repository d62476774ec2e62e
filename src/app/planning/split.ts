import type { Project } from '../../config/project.ts';
import { readdress } from '../../core/control.ts';
import { usageError } from '../../core/errors.ts';
import { newIds } from '../../core/identity.ts';
import { usersWords } from '../../core/messages.ts';
import { type NewStory, outlinesOf, type Plan, type Story } from '../../core/plan.ts';
import type { StoryRecord } from '../../core/state.ts';
import { fill } from '../../core/template.ts';
import { clipMiddle, shellQuote } from '../../core/text.ts';
import { lintPlan } from '../../plan/index.ts';
import { loadPlan, readPlanFile } from '../../plan-store/plans.ts';
import { template } from '../prompts.ts';
import { refuseWhileActive } from '../steering/amend.ts';
import { steer } from '../steering/steer.ts';
import { storySeen } from '../steering/story-seen.ts';
import { overview } from '../views/overview.ts';
import type { Reading } from './answer.ts';
import { consult } from './consult.ts';
import type { Dialog } from './dialog.ts';
import { type AgentOptions, openPlanner } from './planner.ts';
import { skillSection } from './skills.ts';
import { type Proposal, readStories, showStories, titles } from './stories.ts';

const MAX_OTHERS = 200;
const MAX_FAILURE = 8000;

export interface SplitOptions extends AgentOptions {
  id: string;
  /** What the user says about how to cut it. */
  advice?: string;
  prd?: string;
}

interface Split {
  parts: NewStory[];
  /** As the plan will have them. */
  stories: Proposal[];
}

/** Has an agent cut one story into smaller ones. Undefined where the user did not want the result. */
export async function splitStory(
  project: Project,
  options: SplitOptions,
  dialog: Dialog,
): Promise<Proposal[] | undefined> {
  const { prd } = options;
  const view = await overview(project, { prd });
  const plan = view.plan ?? (await (view.planFile ? readPlanFile(project, view.planFile) : loadPlan(project)));
  const record = storySeen(project, view, options.id);
  // During a run, the file can be ahead of the stories that `ralph status` shows.
  const inFile = newIds(view.stories, outlinesOf(plan)).get(record.id);
  const story = plan.stories.find(({ id }) => id === inFile);
  if (!story) throw gone(record.id);
  if (record.state === 'done') {
    throw usageError(
      `${story.id} is done.`,
      `To have it built again: ralph story reject ${shellQuote(story.id)} "REASON"`,
    );
  }
  refuseWhileActive(view, record.id);
  const { id, title, description, criteria, verify, notes } = story;
  const task = fill(template('plan-split'), {
    file: plan.file,
    story: JSON.stringify({ id, title, description, acceptanceCriteria: criteria, verify, notes }, null, 2),
    failure: whyItFailed(record),
    advice: options.advice,
    others: titles(plan.stories.filter((other) => other !== story).slice(0, MAX_OTHERS)),
    stories: skillSection('ralph-prd', 'Good stories'),
    verify: skillSection('ralph-convert', 'Verify commands'),
    shape: skillSection('ralph-convert', 'The plan'),
  });
  const { parts, stories } = await consult(await openPlanner(project, options, dialog), {
    label: `Splitting ${id}`,
    task,
    files: [plan.file],
    read: (answer) => readParts(answer, plan, story),
  });
  showStories(stories, dialog);
  if (!(await dialog.confirm(`Replace ${id} with these ${parts.length} stories?`, { unasked: true }))) return undefined;
  // The agent and the user have taken their time, in which the plan may have changed.
  const now = (await overview(project, { prd })).stories;
  const ids = newIds(outlinesOf(plan), now);
  const request = readdress({ kind: 'split', story: id, parts }, ids);
  if (!request) throw gone(id);
  const { message, warnings } = await steer(project, request, {
    prd,
    title: now.find((one) => one.id === request.story)?.title,
  });
  dialog.say('good', message);
  for (const warning of warnings) dialog.say('warning', warning);
  return stories;
}

const gone = (id: string) => usageError(`${id} is no longer in the plan.`, 'Nothing was changed. See: ralph status');

const whyItFailed = ({ blocked, failure, messages }: StoryRecord): string =>
  clipMiddle(
    [...new Set([blocked, failure?.reason, failure?.detail, ...usersWords({ messages })])].filter(Boolean).join('\n\n'),
    MAX_FAILURE,
  );

function readParts(answer: string, plan: Plan, whole: Story): Reading<Split> {
  const ids = plan.stories.map(({ id }) => id);
  const { value, problems } = readStories(answer, ids);
  if (!value) return { problems };
  const proposed = value.stories;
  if (proposed.length < 2) return { problems: ['Give at least two parts.'] };
  const start = plan.stories.indexOf(whole);
  const partsIn = (edited: Plan) => edited.stories.slice(start, start + proposed.length);

  // The plan names the parts in its own pattern, whatever the agent called them.
  const bare = proposed.map(({ title }) => ({ title }));
  const named = partsIn(plan.split(whole.id, bare));
  const parts = proposed.map(({ title, description, criteria, verify, dependsOn }, at): NewStory => {
    // The last part has the whole story's verify commands, so it needs all the others.
    const needs = named
      .slice(0, at)
      .filter((_, earlier) => at === proposed.length - 1 || dependsOn.includes(proposed[earlier]?.id ?? ''));
    const id = named[at]?.idKind === 'position' ? undefined : named[at]?.id;
    return { id, title, description, criteria, verify, dependsOn: needs.map((part) => part.id) };
  });
  const edited = plan.split(whole.id, parts);
  const stories = partsIn(edited).map(({ idKind: _, ...part }, at) => ({
    ...part,
    complexity: proposed[at]?.complexity,
  }));
  const findings = lintPlan(edited).filter(({ story }) => stories.some(({ id }) => id === story));
  return { value: { parts, stories }, problems: [...problems, ...findings.map(({ message }) => message)] };
}
