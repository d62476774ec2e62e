// The parts of the live view that say where the run is.
import { formatDuration, formatElapsed, formatTime, MINUTE } from '../../core/duration.ts';
import { costOf } from '../../core/narrate-run.ts';
import { placeInQueue } from '../../core/queue-words.ts';
import { doingOf } from '../../core/report-words.ts';
import { activeIn, type RunState, type StoryRecord, storyState } from '../../core/state.ts';
import { oneLine, plural } from '../../core/text.ts';
import { formatCost, phaseOf } from '../../core/views.ts';
import { idColumn, progressRow, stateMark } from '../progress.ts';
import { cut, flow, hang, type Row, rowWidth, type Span, type Style, span, spread } from '../rows.ts';
import type { Model } from './model.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const TICK_MS = 200;

/** One moment of a run, and the width to draw it in. */
export interface LiveScreen {
  model: Model;
  state: RunState;
  now: number;
  width: number;
}

const spinner = (now: number): Span => span(`${SPINNER[Math.floor(now / TICK_MS) % SPINNER.length]} `, 'cyan');

function phase(state: RunState): Span {
  const word = phaseOf(state, true);
  if (word === 'running' && state.stop) return span('stopping', 'yellow');
  if (word === 'running' && state.pause) return span('pausing', 'yellow');
  return span(word, word === 'running' ? 'green' : 'yellow');
}

export function headRows({ state, now, width }: LiveScreen): Row[] {
  const { project, branch, settings, stories, iterations } = state;
  const name = [span(project, 'bold'), span(branch ? `  ${branch}` : '', 'dim')];
  const cap = settings.maxIterations;
  const budget = settings.maxCostUsd === undefined ? '' : ` of ${formatCost(settings.maxCostUsd)}`;
  const facts = [
    formatElapsed(now - state.startedAt),
    // An agent's cost is known only once it has ended.
    ...(state.usage.calls === 0 ? [] : [costOf(state) + budget]),
    cap === undefined ? plural(iterations, 'iteration') : `iteration ${iterations}/${cap}`,
    ...(settings.deadline === undefined ? [] : [`until ${formatTime(settings.deadline, now)}`]),
  ];
  const effort = [span(facts.join(' · '))];
  const effortRows = hang([], facts.join(' · '), { width }).slice(0, 2);
  const title = spread(name, [phase(state)], width);
  if (settings.source !== 'plan') return [title, ...effortRows];

  const progress = { done: stories.filter((story) => story.state === 'done').length, total: stories.length };
  const beside = width - rowWidth(effort) - 4;
  if (beside < 50) return [title, progressRow(progress, width), ...effortRows];
  return [title, spread(progressRow(progress, Math.min(beside, 80)), effort, width)];
}

/** Why nothing seems to be happening, where that is so. */
export function holdRows({ model, state, now, width }: LiveScreen): Row[] {
  const say = (text: string, style: Style = 'yellow') => hang([], oneLine(text), { width, style }).slice(0, 3);
  if (state.stop) return say(state.stop === 'now' ? 'Stopping now' : 'Stopping after the current iteration');
  if (state.pause) return say(state.pause === 'paused' ? 'Paused' : 'Pausing after the current iteration');
  if (state.wait) {
    const { until, reason } = state.wait;
    return say(`${formatElapsed(until - now + 999)} to go, until ${formatTime(until, now)}: ${reason}`);
  }
  const silence = Math.floor((now - model.heardAt) / MINUTE) * MINUTE;
  return silence > 0 && state.active.length > 0 ? say(`Nothing new for ${formatDuration(silence)}`, 'dim') : [];
}

export function gateRows({ model, state, now, width }: LiveScreen): Row[] {
  const marks = {
    waiting: span('○ ', 'dim'),
    running: spinner(now),
    pass: span('✓ ', 'green'),
    flaky: span('! ', 'yellow'),
    fail: span('✗ ', 'red'),
    timeout: span('✗ ', 'red'),
  };
  const names = new Set([...state.gates.map(({ name }) => name), ...model.gates.keys()]);
  if (names.size === 0) return [];
  const label = span(state.settings.slots > 1 && model.gated ? `Gates of ${model.gated}` : 'Gates', 'dim');
  const gates = [...names].map((name) => [span('  '), marks[model.gates.get(name) ?? 'waiting'], span(name)]);
  return flow([[label], ...gates], width).slice(0, 3);
}

/** At most `height` rows. Where not all stories fit, those under way come first, then their neighbours. */
export function storyRows(screen: LiveScreen, height: number): Row[] {
  const { state } = screen;
  const { stories } = state;
  const padded = idColumn(stories);
  const working = stories.filter(({ id }) => activeIn(state, id));
  const detail = Math.floor((height - Math.min(stories.length - working.length, 1)) / Math.max(1, working.length)) - 1;
  const rowsOf = (story: StoryRecord) => oneStory(screen, story, { id: padded(story.id), detail });

  const shown = new Map<StoryRecord, Row[]>();
  let used = 0;
  for (const story of byInterest(state, working)) {
    const rows = rowsOf(story);
    const summary = shown.size + 1 < stories.length ? 1 : 0;
    if (shown.size > 0 && used + rows.length + summary > height) break;
    shown.set(story, rows);
    used += rows.length;
  }
  const hidden = stories.filter((story) => !shown.has(story)).map((story) => storyState(state, story));
  const counts = (['running', 'blocked', 'open', 'done', 'skipped'] as const)
    .map((word) => `${hidden.filter((one) => one === word).length} ${word}`)
    .filter((text) => !text.startsWith('0'));
  const rest = hidden.length > 0 ? [[span(`  and ${counts.join(', ')}`, 'dim')]] : [];
  return [...stories.flatMap((story) => shown.get(story) ?? []), ...rest].slice(0, height);
}

function byInterest(state: RunState, working: StoryRecord[]): StoryRecord[] {
  const { stories } = state;
  const next = working[0] ?? stories.find((story) => storyState(state, story) === 'open') ?? stories.at(-1);
  const centre = next ? stories.indexOf(next) : 0;
  // What comes next matters more than what is over, and a blocked story as much as a close neighbour.
  const distance = ([index, story]: [number, StoryRecord]) => {
    if (working.includes(story)) return -1;
    const steps = index < centre ? 2 * (centre - index) : index - centre;
    return story.blocked === undefined ? steps : Math.min(steps, 1);
  };
  return [...stories.entries()].sort((a, b) => distance(a) - distance(b)).map(([, story]) => story);
}

/** `detail` is how many rows it may have below its first. */
function oneStory(screen: LiveScreen, story: StoryRecord, { id, detail }: { id: string; detail: number }): Row[] {
  const { model, state, now, width } = screen;
  const word = storyState(state, story);
  const active = activeIn(state, story.id);
  const name = state.settings.source === 'plan' ? [span(id, active && 'bold')] : [];
  const restingStyle = word === 'open' || word === 'blocked' ? undefined : 'dim';
  const title = span(oneLine(story.title), active ? 'bold' : restingStyle);
  const first = [active ? spinner(now) : stateMark(word), ...name, title];
  if (!active) {
    const worker = story.landed?.worker;
    const row = spread(first, worker ? cut([span(worker, 'dim')], Math.floor(width / 3)) : [], width);
    return word === 'blocked' ? [row, [span(`  ${oneLine(story.blocked ?? '')}`, 'red')]] : [row];
  }
  const doing = doingOf({ ...active, queue: placeInQueue(state, active) }, now);
  if (detail < 1) return [spread(first, cut([span(doing[0] ?? '', 'cyan')], Math.floor(width / 3)), width)];
  // With one agent, the feed says the same.
  const latest = state.settings.slots > 1 && detail > 1 ? model.latest.get(story.id) : undefined;
  return [
    first,
    [span(`  ${doing.join(' · ')}`, 'cyan')],
    ...(latest ? [[span(`  ${oneLine(latest.text)}`, 'dim')]] : []),
  ];
}
