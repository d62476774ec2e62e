import { BLANK, cut, fill, type Row, span } from '../rows.ts';
import type { Feed } from './feed.ts';
import type { Model } from './model.ts';
import { gateRows, headRows, holdRows, type LiveScreen, storyRows } from './panels.ts';
import type { Size } from './screen.ts';

const SIDE_BY_SIDE_FROM = 100;
const FEWEST_FEED_ROWS = 3;

export interface Parts {
  model: Model;
  feed: Feed;
  /** The keys, or whatever the user is being asked. */
  foot: Row[];
  now: number;
}

/** The whole screen: exactly `height` rows, none wider than `width`. */
export function frame({ model, feed, foot, now }: Parts, { width, height }: Size): Row[] {
  const { state } = model;
  const screen = state && { model, state, now, width };
  const head = screen ? [...headRows(screen), ...holdRows(screen)] : [[span('Starting', 'dim')]];
  const room = Math.max(0, height - foot.length);
  const left = room - head.length;
  const layout = width >= SIDE_BY_SIDE_FROM ? sideBySide : stacked;
  const body = screen && left > 2 ? layout(screen, feed, left - 2) : [];
  const above = [...head, ...body];
  const rows = [...Array.from({ length: room }, (_, index) => above[index] ?? BLANK), ...foot];
  return rows.slice(-height).map((row) => cut(row, width));
}

const rule = (width: number, joint = '', at = 0): Row => [
  span('─'.repeat(at) + joint + '─'.repeat(width - at - joint.length), 'dim'),
];

function stacked(screen: LiveScreen, feed: Feed, height: number): Row[] {
  const { width, state } = screen;
  const gates = gateRows(screen);
  const spare = height - gates.length - 1 - FEWEST_FEED_ROWS;
  const share = Math.min(spare, Math.max(Math.floor(height / 3), 2 * state.active.length + 1));
  const top = share > 0 ? [...storyRows(screen, share), ...gates, rule(width)] : [];
  return [rule(width), ...top, ...feed.rows(width, height - top.length), rule(width)];
}

function sideBySide(screen: LiveScreen, feed: Feed, height: number): Row[] {
  const width = Math.min(60, Math.floor(screen.width * 0.36));
  const gates = gateRows({ ...screen, width });
  const below = gates.length > 0 && height > gates.length + 2 ? [BLANK, ...gates] : [];
  const left = [...storyRows({ ...screen, width }, height - below.length), ...below];
  const rows = feed
    .rows(screen.width - width - 3, height)
    .map((right, index) => [...fill(left[index] ?? BLANK, width), span(' │ ', 'dim'), ...right]);
  return [rule(screen.width, '┬', width + 1), ...rows, rule(screen.width, '┴', width + 1)];
}
