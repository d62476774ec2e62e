import { findCycle } from '../../core/graph.ts';
import { isPart } from '../../core/identity.ts';
import { fill } from '../../core/template.ts';
import { lintPlan } from '../../plan/index.ts';
import { template } from '../prompts.ts';
import type { Reading } from './answer.ts';
import { consult } from './consult.ts';
import { buildPlan, type Draft, type Source } from './draft.ts';
import type { Planner } from './planner.ts';
import { skillSection } from './skills.ts';
import { type Proposal, readStories, titles } from './stories.ts';

/** The user's own notes, dependencies, allowed files and verify commands outlive the rewording. */
function inherit(whole: Proposal, partsOf: (id: string) => Proposal[]): void {
  const parts = partsOf(whole.id);
  const needed = whole.dependsOn.flatMap((id) => (partsOf(id).length > 0 ? partsOf(id).map((part) => part.id) : id));
  for (const part of parts) {
    // What proves the whole can pass only after all of its parts.
    const proves = part === parts.at(-1) && whole.verify.length > 0;
    const siblings = proves ? parts.slice(0, -1).map(({ id }) => id) : [];
    part.notes = whole.notes;
    part.allow = whole.allow;
    part.dependsOn = [...new Set([...needed, ...siblings, ...part.dependsOn])];
    if (proves) part.verify = [...new Set([...part.verify, ...whole.verify])];
  }
}

/** Has the agent rewrite what is open. What is finished stays as it is, and no open story may be dropped. */
export async function refine(planner: Planner, source: Source, draft: Draft): Promise<Draft> {
  const finished = draft.stories.filter(({ state }) => state !== 'open');
  const open = draft.stories.filter(({ state }) => state === 'open');
  if (finished.length > 0 && open.length === 0) return draft;
  const finishedIds = finished.map(({ id }) => id);
  const openIds = open.map(({ id }) => id);

  async function read(answer: string): Promise<Reading<Draft>> {
    const { value, problems } = readStories(answer, finishedIds);
    if (!value) return { problems };
    const stories = value.stories.filter(({ id }) => !finishedIds.includes(id));
    const partsOf = (whole: string) =>
      stories.filter(({ id }) => id === whole || (isPart(id, whole) && !openIds.includes(id)));
    const dropped = open.filter(({ id }) => partsOf(id).length === 0);
    if (dropped.length > 0)
      return { problems: dropped.map(({ id }) => `${id} is missing. Keep it, or split it into ${id}a, ${id}b.`) };
    for (const whole of open) inherit(whole, partsOf);
    const cycle = findCycle(stories);
    if (cycle) return { problems: [`With the document's own dependencies, ${cycle.join(' → ')} is a cycle.`] };
    const refined = { ...draft, description: value.description, stories: [...finished, ...stories] };
    const findings = lintPlan(await buildPlan(refined)).map(({ message }) => message);
    return { value: refined, problems: [...problems, ...findings] };
  }

  const section = (heading: string) => skillSection('ralph-convert', heading);
  const task = fill(template('plan-convert'), {
    file: source.file,
    document: source.text,
    finished: titles(finished),
    open: titles(open),
    converting: section('Converting'),
    stories: skillSection('ralph-prd', 'Good stories'),
    dependencies: section('Dependencies'),
    verify: section('Verify commands'),
    shape: section('The plan'),
  });
  return consult(planner, { label: `Converting ${source.file}`, task, files: [source.file, draft.file], read });
}
