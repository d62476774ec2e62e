import { queueOf, storiesAhead } from './queue.ts';
import { type Active, type RunState, storyIn } from './state.ts';
import { listOf } from './text.ts';

export interface PlaceInQueue {
  /** From 1. Absent while others do not wait for it. */
  place?: number;
  /** With what it waits for. */
  text: string;
}

const ENDINGS: Record<string, string> = { one: 'st', two: 'nd', few: 'rd' };
const ordinal = (n: number) => `${n}${ENDINGS[new Intl.PluralRules('en', { type: 'ordinal' }).select(n)] ?? 'th'}`;

export function placeInQueue(state: RunState, active: Active): PlaceInQueue | undefined {
  const { entry, step } = active;
  if (!entry) return undefined;
  const ahead = storiesAhead(state, active).map(({ story }) => story);
  if (entry.returned) {
    const others = ahead.filter((id) => entry.ahead?.includes(storyIn(state, id)?.work ?? ''));
    return {
      text: `does not fit with ${listOf(others)}, waits to see if ${others.length > 1 ? 'they land' : 'it lands'}`,
    };
  }
  if (entry.isAside) return { text: 'out of the landing queue for now' };
  const place = queueOf(state).indexOf(active) + 1;
  const awaited = step === 'queue' && ahead.length > 0 ? `, waits for ${listOf(ahead)}` : '';
  return { place, text: `${ordinal(place)} in the landing queue${awaited}` };
}
