// Writes new values with the keys and the words that the file's other stories use.

import { commonest } from '../../core/objects.ts';
import type { NewStory } from '../../core/plan.ts';
import { verifyKey } from '../commands.ts';
import { type Marker, markersToWrite, wordFor } from '../markers.ts';
import { KEYS, priorityOf } from '../words.ts';
import { type FieldMarker, LABELS, markersOf } from './story.ts';
import { type Field, fieldsOf, type Mapping, type Node, textField, textOf, type Value } from './tree.ts';

const CRITERIA = KEYS.criteria.filter((name) => !['subtasks', 'teststrategy'].includes(name));

export class Style {
  readonly #stories: Mapping[];
  readonly #markers: FieldMarker[];

  constructor(stories: Mapping[]) {
    this.#stories = stories;
    this.#markers = stories.flatMap((story) => markersToWrite(markersOf(story)));
  }

  #fields(names: readonly string[]): Field[] {
    return this.#stories.flatMap((story) => fieldsOf(story, names).slice(0, 1));
  }

  key(names: readonly string[]): string | undefined {
    return commonest(this.#fields(names).map(({ key }) => key));
  }

  /** A boolean stays a boolean, and `"false"` becomes `"true"`. */
  markerValue(state: 'done' | 'open', marker: Marker, old?: Node): Value {
    const word = wordFor(state, marker, this.#markers);
    const wasQuoted =
      old?.kind === 'scalar' && typeof old.value === 'string' && /^(?:true|false|0|1)$/i.test(old.value);
    if (wasQuoted) return word;
    if (/^(?:true|false)$/i.test(word)) return word.toLowerCase() === 'true';
    return /^[01]$/.test(word) ? Number(word) : word;
  }

  /** The done key for a story that has none yet. */
  newMarker(state: 'done' | 'open'): [string, Value] {
    const key = commonest(this.#markers.map((marker) => marker.key));
    const model = this.#markers.findLast((marker) => marker.key === key);
    if (!model) return ['passes', state === 'done'];
    const value = this.markerValue(state, model, model.field.value);
    const wrapper = this.#fields(KEYS.status).find((field) => field.value === model.owner);
    return wrapper ? [wrapper.key, { [model.key]: value }] : [model.key, value];
  }

  /** Task Master's ids are numbers. */
  id(id: string): Value {
    const ids = this.#fields(KEYS.id);
    const numeric = ids.some(({ value }) => value.kind === 'scalar' && typeof value.value === 'number');
    return (numeric || ids.length === 0) && /^(?:0|[1-9]\d{0,14})$/.test(id) ? Number(id) : id;
  }

  #priority(priority: number): Value {
    const values = this.#fields(KEYS.priority).map(({ value }) => value);
    const same = values.find((value) => priorityOf(textOf(value)) === priority);
    if (same?.kind === 'scalar') return same.value;
    return /^P\d/.test(textOf(values[0])) ? `P${priority}` : priority;
  }

  story(story: NewStory): Value {
    const { id, title, description, criteria = [], dependsOn = [], verify = [], allow = [], priority, notes } = story;
    const titleKey = commonest(this.#stories.flatMap((other) => textField(other, LABELS)?.key ?? [])) ?? 'title';
    const descriptionKey = this.key(KEYS.description) ?? 'description';
    const fields = new Map<string, Value>();
    /** An empty value is written only where every other story has the key. */
    const put = (names: readonly string[], fallback: string, value: string | Value[]) => {
      const usual = this.#stories.length > 0 && this.#fields(names).length === this.#stories.length;
      if (value.length > 0 || usual) fields.set(this.key(names) ?? fallback, value);
    };
    if (id !== undefined) fields.set(this.key(KEYS.id) ?? 'id', this.id(id));
    fields.set(titleKey, title);
    if (description) fields.set(titleKey === descriptionKey ? 'details' : descriptionKey, description);
    put(CRITERIA, 'acceptanceCriteria', criteria);
    if (priority !== undefined) fields.set(this.key(KEYS.priority) ?? 'priority', this.#priority(priority));
    put(KEYS.dependsOn, 'dependsOn', dependsOn.map(this.id, this));
    if (verify.length > 0) fields.set(this.key(KEYS.command) ?? verifyKey(verify), verify);
    if (allow.length > 0) fields.set('allow', allow);
    if (story.engine) fields.set('engine', story.engine);
    if (story.model) fields.set('model', story.model);
    if (story.importedFrom) fields.set('importedFrom', story.importedFrom);
    fields.set(...this.newMarker('open'));
    put(KEYS.notes, 'notes', notes ?? '');

    const order = this.#stories.at(-1)?.fields.map(({ key }) => key) ?? [];
    const known = order.filter((key) => fields.has(key));
    const inOrder = [...fields.keys()].map((key) => (order.includes(key) ? (known.shift() ?? key) : key));
    return Object.fromEntries(inOrder.map((key) => [key, fields.get(key) ?? null]));
  }
}
