// What the terminal, the pull request and the page say alike of the work on a branch.
import { formatDuration } from './duration.ts';
import type { Effort } from './effort.ts';
import type { LandedStory } from './landed-story.ts';
import { type Line, line } from './line.ts';
import { placeOf } from './proof.ts';
import type { BranchCommit, Report } from './report.ts';
import { outcomeOf } from './report-words.ts';
import { listOf, plural } from './text.ts';
import { formatCost } from './views.ts';

const MOST_GAPS = 10;

export const HEADINGS = {
  needs: 'Needs you',
  warnings: 'Read first',
  landed: 'Landed, riskiest first',
  commits: 'Commits',
};

export function outcomesOf({ run, commits, mergedInto }: Report, now?: number): Line[] {
  const isRebuilt = !run && commits.some(({ stories }) => stories.length > 0);
  return [
    isRebuilt ? line('info', 'No run is on record here, so this is read from the commits.') : outcomeOf(run, now),
    ...(mergedInto ? [line('good', `It is merged into ${mergedInto}.`)] : []),
  ];
}

export function describeEffort({ runs, iterations, ms, costUsd, costPartial }: Effort): string {
  const over = runs > 1 ? `, over ${runs} runs` : '';
  return `${plural(iterations, 'iteration')} in ${formatDuration(ms)}, ${formatCost(costUsd, costPartial)}${over}`;
}

/** All that the user should know of a story before what went well. */
export function warningsOf({ flags, caveats, shown }: LandedStory): string[] {
  const gaps = (shown?.unnoticed ?? []).map((gap) => `${placeOf(gap)}: ${gap.change}`);
  const unnamed = gaps.filter((gap) => !flags.some((flag) => flag.includes(gap)));
  const more = unnamed.length - MOST_GAPS;
  return [
    ...flags,
    ...caveats.map(({ by, text }) => `the ${by}'s caveat: ${text}`),
    ...unnamed.slice(0, MOST_GAPS),
    ...(more > 0 ? [`${plural(more, 'more line')} that no test notices`] : []),
  ];
}

export const withWarnings = ({ landed }: Report): LandedStory[] =>
  landed.filter((story) => warningsOf(story).length > 0);

export const shortHash = (commit: string): string => commit.slice(0, 7);

export const commitsOf = ({ commits, inBase }: LandedStory): string =>
  `${listOf(commits.map(shortHash), 20, ' ') || 'no commit'}${inBase ? ', merged earlier' : ''}`;

export const filesOf = ({ files }: LandedStory): string | undefined =>
  files.length > 0 ? `Files: ${listOf(files, 8)}` : undefined;

export const remarksOf = ({ summaries, reviews }: LandedStory): [who: string, text: string][] => [
  ...summaries.map((text): [string, string] => ['The agent', text]),
  ...reviews.map((text): [string, string] => ['The reviewer', text]),
];

/** Whose a commit is: that of its stories, or of a person. */
export const originOf = ({ stories, author, reverted }: BranchCommit): string =>
  `${stories.length > 0 ? listOf([...new Set(stories)]) : `by ${author}`}${reverted ? ', reverted' : ''}`;
