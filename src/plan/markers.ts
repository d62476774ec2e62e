// Done markers: `"passes": false`, `status: pending`, `**Status:** complete`.

import { commonest } from '../core/objects.ts';
import { capital } from '../core/text.ts';
import type { Entry } from './format.ts';
import { fold, isUnstarted, KEYS, stateOf } from './words.ts';

export interface Marker {
  /** As the file spells it. */
  key: string;
  word: string;
}

const isFlag = ({ key }: Marker) => !KEYS.status.includes(fold(key));

/** The markers to keep in step. Beside a real one, `status: active` is a life-cycle field and is left alone. */
export function markersToWrite<T extends Marker>(markers: T[]): T[] {
  const telling = markers.filter((marker) => stateOf(marker.word) !== undefined);
  if (telling.length > 0) return telling;
  return markers.toSorted((a, b) => Number(isFlag(b)) - Number(isFlag(a))).slice(0, 1);
}

export function judgeMarkers(markers: Marker[]): Pick<Entry, 'state' | 'conflicted' | 'warnings'> {
  const states = new Set(markers.map(({ word }) => stateOf(word)));
  const shown = () => markers.map(({ key, word }) => `${key}: ${word.slice(0, 40)}`).join(' and ');
  if (states.has('done') && (states.has('open') || states.has('skipped'))) {
    return { state: 'open', conflicted: true, warnings: [`has ${shown()}, so it counts as open. Make them agree.`] };
  }
  if (states.has('done')) return { state: 'done', warnings: [] };
  if (states.has('skipped')) return { state: 'skipped', warnings: [] };
  const unknown = !states.has('open') && markers.some(({ word }) => word !== '');
  return {
    state: 'open',
    warnings: unknown ? [`has ${shown()}, which counts as open. If it is done, write "done".`] : [],
  };
}

const OPPOSITES = [
  { open: 'false', done: 'true' },
  { open: 'no', done: 'yes' },
  { open: 'n', done: 'y' },
  { open: '0', done: '1' },
];

function inCaseOf(model: string, word: string): string {
  if (/^\p{Lu}\P{Ll}+$/u.test(model)) return word.toUpperCase();
  return /^\p{Lu}/u.test(model) ? capital(word) : word;
}

/** The word to put in a marker's place: the one that the file's other stories use, where there is one. */
export function wordFor(state: 'done' | 'open', marker: Marker, all: readonly Marker[]): string {
  const pair = OPPOSITES.find(({ open, done }) => [open, done].includes(fold(marker.word)));
  if (pair) return inCaseOf(marker.word, pair[state]);
  if (/^\[.\]$/.test(marker.word)) return state === 'done' ? '[x]' : '[ ]';
  const fits = (word: string) => (state === 'done' ? stateOf(word) === 'done' : isUnstarted(word));
  const own = commonest(all.filter(({ key, word }) => key === marker.key && fits(word)).map(({ word }) => word));
  if (own !== undefined) return own;
  if (isFlag(marker)) return String(state === 'done');
  return inCaseOf(marker.word, state === 'done' ? 'done' : 'pending');
}
