import type { Amendment } from './control.ts';
import { RalphError, usageError } from './errors.ts';
import { findCycle } from './graph.ts';
import { BOILERPLATE, hasName, type Identity } from './identity.ts';
import { fullDescription, type NewStory, type Plan, type Story } from './plan.ts';
import { listOf } from './text.ts';

/** Without the capitals, dashes and quotes that a phone puts in. */
const asMeant = (id: string) =>
  id
    .toLowerCase()
    .replace(/\p{Pd}/gu, '-')
    .replace(/^[“„‘]|[”“’]$/g, '');

/** Finds a story by what the user typed, in whichever case. */
export function storyNamed<T extends { id: string }>(stories: readonly T[], id: string): T {
  const story = stories.find((one) => one.id === id) ?? stories.find((one) => asMeant(one.id) === asMeant(id));
  if (story) return story;
  throw usageError(
    `The plan has no story ${id}.`,
    `Its stories are ${listOf(stories.map((one) => one.id))}. \`ralph status\` shows them all.`,
  );
}

export function refuseCycle({ file, stories }: Plan): void {
  const cycle = findCycle(stories.filter(({ state }) => state !== 'done'));
  if (!cycle) return;
  throw new RalphError('plan', `${file}: these stories wait for each other: ${cycle.join(' -> ')}.`, {
    next: 'Remove one of those dependencies.',
  });
}

/** Without ids, a story is known by its title when its number changes. */
export function refuseNamesakes(stories: readonly Identity[], whole: Identity, parts: readonly NewStory[]): void {
  const titles = new Set(parts.map(({ title }) => title.trim()));
  const namesake = stories.find((story) => story.id !== whole.id && !hasName(story) && titles.has(story.title));
  if (namesake)
    throw usageError(`Story ${namesake.id} is called "${namesake.title}" already.`, 'Give that part another title.');
}

/** Each part gets the whole's description. The last gets the criteria that no part has, and so waits for the others. */
function partsOf(plan: Plan, whole: Story, parts: NewStory[]): NewStory[] {
  const left = whole.criteria.filter((text) => !parts.some(({ criteria }) => criteria?.includes(text)));
  const start = plan.stories.indexOf(whole);
  const provesWhole = whole.verify.length > 0 || left.some((text) => !BOILERPLATE.test(text));
  const earlier = provesWhole ? plan.split(whole.id, parts).stories.slice(start, start + parts.length - 1) : [];
  const text = fullDescription(whole);
  const hasText = Boolean(text) || left.length > 0;
  return parts.map((part, at) => {
    const origin = `This is part ${at + 1} of ${parts.length} of "${whole.title}". Build only this part.`;
    const background = text && `${origin} The whole story:\n\n${text}`;
    const description = [part.description, hasText && (background || origin)].filter(Boolean).join('\n\n') || undefined;
    if (at < parts.length - 1) return { ...part, description };
    const dependsOn = [...(part.dependsOn ?? []), ...earlier.map(({ id }) => id)];
    return { ...part, description, criteria: [...(part.criteria ?? []), ...left], dependsOn };
  });
}

export function amendPlan(plan: Plan, amendment: Exclude<Amendment, { kind: 'apply' }>): Plan {
  if (amendment.kind === 'add') return plan.add(amendment.story);
  const story = storyNamed(plan.stories, amendment.story);
  const { id } = story;
  if (amendment.kind === 'split') return plan.split(id, partsOf(plan, story, amendment.parts));
  return plan.mark(id, amendment.kind === 'done' ? 'done' : 'open');
}
