// Stories as an agent proposes them, and as they are shown to it and to the user.
import * as z from 'zod/mini';
import { findCycle } from '../../core/graph.ts';
import type { Story } from '../../core/plan.ts';
import { oneLine } from '../../core/text.ts';
import { type Reading, readJsonAnswer, words } from './answer.ts';
import type { Dialog } from './dialog.ts';

/** The rating, from 1 to 5, above which a story will not fit one context window. */
const MAX_COMPLEXITY = 3;

export type Proposal = Omit<Story, 'idKind'> & { complexity?: number };

const id = z.pipe(
  z.transform((value) => (typeof value === 'number' ? String(value) : value)),
  words(),
);
const oneOrMany = (item: z.ZodMiniType<string>) =>
  z.pipe(
    z.transform((value): unknown[] => [value ?? []].flat().filter((entry) => entry !== '')),
    z.array(item),
  );

const answerSchema = z.object({
  description: z.nullish(z.string()),
  userStories: z
    .array(
      z.object({
        id,
        title: words(),
        description: z.nullish(z.string()),
        acceptanceCriteria: z.array(words()).check(z.minLength(1, 'must not be empty')),
        complexity: z.nullish(z.number()),
        dependsOn: z.optional(oneOrMany(id)),
        verify: z.optional(oneOrMany(words())),
      }),
    )
    .check(z.minLength(1, 'must not be empty')),
});

/** The stories in an answer, all open whatever it says. They may also depend on the ids in `outside`. */
export function readStories(answer: string, outside: string[]): Reading<{ description?: string; stories: Proposal[] }> {
  const { value, problems } = readJsonAnswer(answer, answerSchema);
  if (!value) return { problems };
  const stories = value.userStories.map(
    (story): Proposal => ({
      id: oneLine(story.id),
      title: oneLine(story.title),
      description: story.description?.trim() || undefined,
      criteria: story.acceptanceCriteria,
      complexity: story.complexity ?? undefined,
      dependsOn: [...new Set(story.dependsOn)],
      verify: story.verify ?? [],
      state: 'open',
    }),
  );
  const ids = stories.map((story) => story.id);
  const cycle = findCycle(stories);
  const faults = [
    ...ids.filter((each, at) => ids.indexOf(each) !== at).map((each) => `The id ${each} is used twice.`),
    ...stories.flatMap((story) =>
      story.dependsOn
        .filter((other) => !ids.includes(other) && !outside.includes(other))
        .map((other) => `${story.id} depends on ${other}, which names no story.`),
    ),
    ...(cycle ? [`${cycle.join(' → ')} is a cycle.`] : []),
  ];
  if (faults.length > 0) return { problems: faults };
  return {
    value: { description: value.description ?? undefined, stories },
    problems: stories.flatMap((story, at) => flawsOf(story, ids.slice(at + 1))),
  };
}

const flawsOf = ({ id, complexity = 1, dependsOn }: Proposal, later: string[]): string[] => [
  ...(complexity > MAX_COMPLEXITY ? [`${id} is rated ${complexity}, too much for one context window. Split it.`] : []),
  ...dependsOn
    .filter((other) => later.includes(other))
    .map((other) => `${id} needs ${other}, so it must come after it.`),
];

export const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join('\n');

export const titles = (stories: readonly Pick<Story, 'id' | 'title'>[]): string =>
  bullets(stories.map(({ id, title }) => `${id}: ${title}`));

/** Everything that the user is about to approve, above all the commands that will be run. */
export function showStories(stories: readonly Proposal[], dialog: Dialog): void {
  for (const { id, title, criteria, dependsOn, verify, allow, complexity, state } of stories) {
    if (state !== 'open') {
      dialog.say('quiet', `${id}: ${title} (${state})`);
      continue;
    }
    const remarks = [
      complexity && `complexity ${complexity}`,
      dependsOn.length > 0 && `after ${dependsOn.join(', ')}`,
    ].filter(Boolean);
    dialog.say('title', `${id}: ${title}${remarks.length > 0 ? ` (${remarks.join('; ')})` : ''}`);
    for (const criterion of criteria) dialog.say('info', `- ${oneLine(criterion)}`);
    for (const command of verify) dialog.say('info', `verify: ${command}`);
    if (allow) dialog.say('info', `allow: ${allow.join(', ')}`);
  }
}
