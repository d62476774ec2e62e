import type { Amendment } from './control.ts';
import { RalphError, usageError } from './errors.ts';
import { findCycle } from './graph.ts';
import type { Plan } from './plan.ts';
import { listOf } from './text.ts';

/** Finds a story by what the user typed, in whichever case. */
export function storyNamed<T extends { id: string }>(stories: readonly T[], id: string): T {
  const story =
    stories.find((one) => one.id === id) ?? stories.find((one) => one.id.toLowerCase() === id.toLowerCase());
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

export function amendPlan(plan: Plan, amendment: Exclude<Amendment, { kind: 'apply' }>): Plan {
  if (amendment.kind === 'add') return plan.add(amendment.story);
  const { id } = storyNamed(plan.stories, amendment.story);
  if (amendment.kind === 'split') return plan.split(id, amendment.parts);
  return plan.mark(id, amendment.kind === 'done' ? 'done' : 'open');
}
