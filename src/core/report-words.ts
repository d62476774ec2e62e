// What `status`, `report` and `watch` say alike, in a terminal and in Markdown.
import { formatDuration, formatElapsed, formatTime } from './duration.ts';
import type { LandedStory } from './landed-story.ts';
import { type Line, line } from './line.ts';
import { toneOfEnding } from './narrate-run.ts';
import type { Concern, Report } from './report.ts';
import { PROMPT_STORY } from './settings.ts';
import type { Step } from './state.ts';
import { plural, shellQuote } from './text.ts';
import { formatCost, type RunStatus } from './views.ts';

export const KILLED = 'The run was killed before it could finish. The work so far is kept.';

/** Where the branch has several plans, an id alone does not tell the story. */
export const storyArguments = ({ id, plan }: { id: string; plan?: string }, { plans }: Pick<Report, 'plans'>): string =>
  `${shellQuote(id)}${plan && plans.length > 1 ? ` --prd ${shellQuote(plan)}` : ''}`;

export const answerCommand = (concern: Concern, report: Report): string =>
  `ralph story retry ${storyArguments(concern, report)} "ANSWER"`;

/** How the run ended, or where it is. With `now`, a wait says how much of it is left. */
export function outcomeOf(run: RunStatus | null, now?: number): Line {
  if (!run) return line('info', 'No run yet.');
  if (run.ending) return line(toneOfEnding(run.ending), run.ending.message);
  if (run.state === 'interrupted') return line('warning', KILLED);
  if (run.state === 'paused') return line('warning', 'Paused.');
  if (run.state === 'waiting' && run.wait) {
    const { until, reason } = run.wait;
    const left = now === undefined ? '' : ` (${formatDuration(until - now)} left)`;
    return line('warning', `Waiting until ${formatTime(until, now ?? run.updatedAt)}${left}: ${reason}`);
  }
  return line('info', run.pending ? `Running. It will ${run.pending} after the current iteration.` : 'Running.');
}

export const isLive = ({ state }: RunStatus): boolean => state !== 'ended' && state !== 'interrupted';

/** With `now`, a live run's time counts up to then. */
export function effortOf(run: RunStatus, now = run.updatedAt): string {
  const time = formatDuration((isLive(run) ? now : run.updatedAt) - run.startedAt);
  return `${plural(run.iterations, 'iteration')} in ${time}, ${formatCost(run.costUsd, run.costPartial)}`;
}

const STEPS: Record<Step, string> = {
  prepare: 'preparing',
  agent: 'working',
  guard: 'checking the changes',
  gates: 'running the gates',
  proof: 'testing its evidence',
  review: 'in review',
  queue: 'waiting to land',
  land: 'landing',
  shelve: 'shelving',
};

/** What is happening to a story, as phrases, the most telling first. */
export function doingOf(
  active: RunStatus['active'][number] & { gate?: string; worker?: string },
  now: number,
): string[] {
  const { step, gate, since, attempt, engine, worker, queue } = active;
  const phrases = [
    gate ? `running ${gate}` : !(queue && step === 'queue') && STEPS[step],
    queue?.text,
    formatElapsed(now - since),
    worker && `on ${worker}`,
    attempt > 1 && `attempt ${attempt}`,
    engine,
  ];
  return phrases.filter((phrase) => typeof phrase === 'string');
}

/** What a story took, and where several agents worked on it, what each cost. */
export function factsOf({ attempts, costUsd, engine, steps, worker, files, evidence }: LandedStory): string[] {
  const count = files.length || evidence.files;
  const facts = [
    count > 0 && plural(count, 'file'),
    attempts > 1 && `${attempts} attempts`,
    costUsd !== undefined && formatCost(costUsd),
    engine && `by ${engine}`,
    worker && `on ${worker}`,
  ].filter(Boolean);
  const ladder = steps.map((step) => `${step.engine} (${formatCost(step.costUsd ?? null)})`);
  return [facts.join(', '), ladder.join(', then ')].filter(Boolean);
}

/** A prompt that is repeated is a story only to Ralph, so it is not counted like one. */
export const isOfLoop = ({ total, open, landed, concerns }: Report): boolean =>
  total === 1 && [open[0], landed[0]?.id, concerns[0]?.id].includes(PROMPT_STORY);

/** The stories that neither landed nor need the user. */
export function remainders(report: Report): { heading: string; ids: string[] }[] {
  const { unverified, skipped, open, concerns } = report;
  if (isOfLoop(report)) return [];
  return [
    { heading: 'Marked done, with no evidence', ids: unverified },
    { heading: 'Skipped', ids: skipped },
    { heading: 'Still open', ids: open.filter((id) => !concerns.some((concern) => concern.id === id)) },
  ].filter(({ ids }) => ids.length > 0);
}
