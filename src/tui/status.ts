import { formatElapsed } from '../core/duration.ts';
import { GO_ON } from '../core/endings.ts';
import { type Line, line } from '../core/line.ts';
import { doingOf, effortOf, isLive, outcomeOf } from '../core/report-words.ts';
import { PROMPT_STORY } from '../core/settings.ts';
import { clip, oneLine } from '../core/text.ts';
import type { Status, StoryStatus } from '../core/views.ts';
import { indented, lineRows } from './lines.ts';
import type { Page } from './output.ts';
import { heading, idColumn, STATE_LOOKS, stateMark } from './progress.ts';
import { cut, type Row, rowWidth, span, stack } from './rows.ts';

/** From here on there is room to name each story's state, beside marking it. */
const ROOMY = 60;
const LONGEST_REASON = 300;

export function statusRows(status: Status, { width, address }: Page, now: number): Row[] {
  const padded = idColumn(status.stories);
  const [first] = status.stories;
  const isLoop = status.plan === null && first?.id === PROMPT_STORY;
  const rowsOf = (lines: Line[]) => lines.flatMap((one) => lineRows(one, width));
  return stack(
    heading(isLoop ? { ...status, total: 0 } : status, width),
    isLoop
      ? [cut([span(`Prompt: ${oneLine(first.title)}`)], width)]
      : status.stories.flatMap((story) => storyRows(story, padded(story.id), width)),
    rowsOf(status.warnings.map((warning) => line('warning', warning))),
    rowsOf([...runLines(status, now), ...followerLines(status, now), line('info', address(nextStep(status)))]),
  );
}

function storyRows({ title, state, reason, commit, worker }: StoryStatus, id: string, width: number): Row[] {
  const word = width >= ROOMY ? [span(` ${state.padEnd(9)}`, STATE_LOOKS[state].style)] : [];
  const facts = [width >= ROOMY && commit?.slice(0, 7), worker && `on ${worker}`].filter(Boolean).join(' ');
  const after = facts ? cut([span(`  ${facts}`, 'dim')], Math.floor(width / 2)) : [];
  const row = cut([stateMark(state), span(id, 'bold'), ...word, span(oneLine(title))], width - rowWidth(after));
  const style = state === 'blocked' ? 'red' : 'dim';
  return [[...row, ...after], ...(reason ? indented(clip(oneLine(reason), LONGEST_REASON), 4, { width, style }) : [])];
}

function runLines({ run, stories }: Status, now: number): Line[] {
  if (!run) return [outcomeOf(run)];
  const ago = (time: number) => `${formatElapsed(now - time)} ago`;
  const working = (isLive(run) ? run.active : []).map((active) => {
    const worker = stories.find(({ id }) => id === active.story)?.worker;
    return line('info', `${active.story}: ${doingOf({ ...active, worker }, now).join(', ')}`);
  });
  const { lastAction, ending } = run;
  const last = lastAction && `Last action, ${ago(lastAction.at)}: ${clip(oneLine(lastAction.text), LONGEST_REASON)}`;
  const when = ending ? `Ended ${ago(run.updatedAt)}` : last;
  return [outcomeOf(run, now), ...working, ...(when ? [line('info', when)] : []), line('quiet', effortOf(run, now))];
}

const followerLines = ({ follower }: Status, now: number): Line[] =>
  follower
    ? [line('info', `Following the pull request for ${formatElapsed(now - follower.since)} (pid ${follower.pid})`)]
    : [];

function nextStep({ run, stories, plan, mergedInto, follower }: Status): string {
  if (run && isLive(run)) return run.state === 'paused' ? 'Go on with: ralph continue' : 'Follow it with: ralph watch';
  if (follower) return 'Comment on the pull request, or end that with: ralph stop';
  if (run && !run.ending) return 'Go on with: ralph run --resume';
  const isLeft = stories.some(({ state }) => state === 'open' || state === 'blocked');
  if (mergedInto && !isLeft) return `It is merged into ${mergedInto}. Plan the next piece with: ralph prd create NAME`;
  if (!plan) return run?.ending?.next ?? 'See what happened with: ralph logs';
  // The plan may have grown, or been finished by hand, since the run gave its advice.
  const next = run?.ending?.next;
  if (next && isLeft === (run?.ending?.exitCode !== 0 || next.startsWith(GO_ON))) return next;
  if (isLeft) return `${run ? 'Go on' : 'Start one'} with: ralph run`;
  return run ? 'See the evidence with: ralph report' : 'Add a story with: ralph story add TITLE';
}
