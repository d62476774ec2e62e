// Gives every entry a unique id, and resolves dependencies to those ids.

import { commonest } from '../core/objects.ts';
import type { Story } from '../core/plan.ts';
import { clip, oneLine } from '../core/text.ts';
import type { Entry } from './format.ts';
import type { Source } from './source.ts';

/** Declared ids are served first, so a position never takes one. */
function uniqueIds(entries: readonly Entry[]): string[] {
  const declared = new Set(entries.map(({ id }) => id));
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  return entries.map((entry, index) => {
    const base = entry.id ?? String(index + 1);
    let id = base;
    while (taken.has(id) || (id !== entry.id && declared.has(id))) {
      const repeat = (repeats.get(base) ?? 1) + 1;
      repeats.set(base, repeat);
      id = `${base}-${repeat}`;
    }
    taken.add(id);
    return id;
  });
}

export interface Identified {
  stories: Story[];
  warnings: string[];
  /** For each entry, the position that each of its references names, if any. */
  targets: (number | undefined)[][];
}

export function identify(source: Source, entries: readonly Entry[]): Identified {
  const ids = uniqueIds(entries);
  const exact = new Map(ids.map((id, index) => [id, index]));
  let loose: Map<string, number> | undefined;
  function find(reference: string): number | undefined {
    if (exact.has(reference)) return exact.get(reference);
    loose ??= new Map([
      // A title can start with a name of its own, as in `parser — read the input`.
      ...entries
        .map(({ title }, index) => [title.toLowerCase().split(/:| [-–—] /, 1)[0] ?? '', index] as const)
        .reverse(),
      ...entries.map(({ title }, index) => [title.toLowerCase(), index] as const).reverse(),
      ...ids.map((id, index) => [id.toLowerCase(), index] as const),
    ]);
    const lower = reference.toLowerCase();
    return loose.get(lower) ?? loose.get(lower.replace(/^(?:(?:task|story|step) *)?#?/, ''));
  }

  /** Sub-task `2.3` is done when story 2 is. */
  function ownerOf(reference: string, asker: number): number | undefined {
    const owner = exact.get(/^(\d+)\.\d+$/.exec(reference)?.[1] ?? '');
    return owner === asker || entries[owner ?? -1]?.id === undefined ? undefined : owner;
  }

  // Where an id repeats, as when each phase counts from 1, a reference means the nearest one above.
  const nearest = new Map<string, number>();
  const result: Identified = { stories: [], warnings: [], targets: [] };
  for (const [index, entry] of entries.entries()) {
    const id = ids[index] ?? '';
    const warn = (text: string) => result.warnings.push(oneLine(`${source.where(entry.offset)}: ${id} ${text}`));
    const locate = (reference: string) => nearest.get(reference) ?? find(reference);
    const targets = entry.dependsOn.map((reference) => locate(reference) ?? ownerOf(reference, index));
    for (const warning of entry.warnings) warn(warning);
    if (entry.id !== undefined && entry.id !== id) warn(`repeats the id ${entry.id}. Give it an id of its own.`);
    for (const reference of entry.dependsOn.filter((_, at) => targets[at] === undefined)) {
      warn(`depends on "${clip(reference, 60)}", which names no story and is ignored. Correct or remove it.`);
    }
    // Parts that wait for their whole turn the order round, and it cannot wait for them too.
    const parts = entry.parts ?? [];
    const goesFirst = parts.some((at) => entries[at]?.dependsOn.includes(entry.id ?? id));
    const awaited = [...targets, ...(goesFirst ? [] : parts)].filter((at) => at !== undefined);
    result.targets.push(targets);
    const dependsOn = [...new Set(awaited)].map((at) => ids[at] ?? '');
    result.stories.push(storyOf(entry, id, dependsOn));
    if (entry.id !== undefined) nearest.set(entry.id, index);
  }
  return result;
}

function storyOf(entry: Entry, id: string, dependsOn: string[]): Story {
  const {
    title,
    description,
    criteria,
    extra,
    priority,
    verify,
    engine,
    model,
    importedFrom,
    notes,
    independent,
    state,
  } = entry;
  const allow = entry.allow?.length ? entry.allow : undefined;
  const idKind = entry.id === undefined ? 'position' : entry.isTask ? 'task' : 'declared';
  return {
    id,
    idKind,
    title,
    description,
    criteria,
    extra,
    priority,
    dependsOn,
    verify,
    allow,
    engine,
    model,
    importedFrom,
    notes,
    independent,
    state,
  };
}

/** The next id in the plan's own pattern: `US-008` after `US-007`, and `2.4` after `2.3`. */
export function nextId(ids: readonly string[]): string {
  const numbered = ids.flatMap((id) => {
    const [, prefix = '', digits] = /^(.{0,40}?)(\d{1,9})[a-z]?$/.exec(id) ?? [];
    return digits === undefined ? [] : [{ prefix, digits }];
  });
  const last = numbered.at(-1)?.prefix;
  const prefix = last?.endsWith('.') ? last : (commonest(numbered.map((id) => id.prefix)) ?? 'US-');
  const series = numbered.filter((id) => id.prefix === prefix);
  const highest = series.reduce((max, { digits }) => Math.max(max, Number(digits)), 0);
  return prefix + String(highest + 1).padStart(series[0]?.digits.length ?? 3, '0');
}

/** The id for a part of a story: `US-003a`, then `US-003b`. Plain numbers stay numbers. */
export function partId(whole: string, ids: readonly string[]): string {
  const letters = /\d$/.test(whole) && !/^\d+$/.test(whole) ? [...'abcdefghijklmnopqrstuvwxyz'] : [];
  return letters.map((letter) => whole + letter).find((id) => !ids.includes(id)) ?? nextId(ids);
}
