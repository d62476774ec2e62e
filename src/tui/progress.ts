// How `status`, `report` and `watch` all draw a plan.
import { progressOf } from '../core/narrate-run.ts';
import type { StoryState } from '../core/state.ts';
import { hang, type Row, type Span, type Style, span } from './rows.ts';
import { widthOf } from './width.ts';

const LONGEST_ALIGNED_ID = 12;
const SHORTEST_BAR = 5;

export const STATE_LOOKS: Record<StoryState, { mark: string; style: Style }> = {
  done: { mark: '✓', style: 'green' },
  running: { mark: '●', style: 'cyan' },
  open: { mark: '○', style: 'dim' },
  blocked: { mark: '✗', style: 'red' },
  skipped: { mark: '-', style: 'dim' },
};

export const stateMark = (state: StoryState): Span => span(`${STATE_LOOKS[state].mark} `, STATE_LOOKS[state].style);

/** Pads ids so that the titles after them line up. */
export function idColumn(stories: readonly { id: string }[]): (id: string) => string {
  const widths = stories.map(({ id }) => widthOf(id)).filter((width) => width <= LONGEST_ALIGNED_ID);
  const widest = widths.reduce((a, b) => Math.max(a, b), 0);
  return (id) => id + ' '.repeat(Math.max(0, widest - widthOf(id)) + 1);
}

/** The bar is full only when every story is done, and empty only when none is. */
export function progressRow({ done, total }: { done: number; total: number }, width: number): Row {
  const words = progressOf(done, total);
  const length = width - words.length - 1;
  if (length < SHORTEST_BAR || !Number.isFinite(length)) return [span(words)];
  const filled = done === 0 ? 0 : Math.max(1, Math.floor((done / total) * length));
  return [span('█'.repeat(filled), 'green'), span('░'.repeat(length - filled), 'dim'), span(` ${words}`)];
}

export function heading(plan: { project: string; branch: string | null; done: number; total: number }, width: number) {
  const bar = progressRow(plan, Number.isFinite(width) ? Math.min(width, 60) : width);
  const progress = bar.length > 1 ? [bar] : hang([], progressOf(plan.done, plan.total), { width });
  return [
    ...hang([], plan.project, { width, style: 'bold' }),
    ...(plan.branch ? hang([], `Branch: ${plan.branch}`, { width }) : []),
    ...(plan.total === 0 ? [] : progress),
  ];
}
