import { RalphError } from '../core/errors.ts';
import { checkSize } from '../core/limits.ts';
import type { NewStory, Plan, Story } from '../core/plan.ts';
import { listOf } from '../core/text.ts';
import { decodeText, type Splice, spliceText } from '../sys/text.ts';
import type { Entry, Outline, Reader } from './format.ts';
import { type Identified, identify, nextId, partId } from './ids.ts';
import { Source } from './source.ts';

/** Decodes a file that is within the size limit. */
export function open(file: string, bytes: Uint8Array): string {
  checkSize('plan', file, bytes.length);
  return decodeText(bytes);
}

/** A plan in any format. Each edit is a splice that is read back, so that a wrong one never reaches the disk. */
export class SplicedPlan implements Plan {
  readonly file: string;
  readonly bytes: Uint8Array;
  readonly list?: string;
  readonly project?: string;
  readonly description?: string;
  readonly branchName?: string;
  readonly stories: readonly Story[];
  readonly gates: Plan['gates'];
  readonly warnings: readonly string[];
  readonly #read: Reader;
  readonly #outline: Outline;
  readonly #targets: Identified['targets'];

  constructor(
    file: string,
    bytes: Uint8Array,
    { read, text = open(file, bytes), list }: { read: Reader; text?: string; list?: string },
  ) {
    const source = new Source(file, text, list);
    const outline = read(source);
    source.checkCount(outline.entries.length);
    const { stories, warnings, targets } = identify(source, outline.entries);
    this.file = file;
    this.bytes = bytes;
    this.list = list;
    this.project = outline.project;
    this.description = outline.description;
    this.branchName = outline.branchName;
    this.stories = stories;
    this.gates = outline.gates;
    this.warnings = [...outline.warnings, ...warnings];
    this.#read = read;
    this.#outline = outline;
    this.#targets = targets;
  }

  /** The stories as they are written, in the same order. */
  get entries(): readonly Entry[] {
    return this.#outline.entries;
  }

  /** The references of a story's that name nothing. */
  unknownDependencies(index: number): string[] {
    return this.entries[index]?.dependsOn.filter((_, at) => this.#targets[index]?.[at] === undefined) ?? [];
  }

  mark(ids: string | readonly string[], state: 'done' | 'open'): Plan {
    const named = [ids].flat();
    const due = named.map((id) => this.#find(id).entry).filter((entry) => entry.state !== state || entry.conflicted);
    const expected = this.entries.map((entry) => (due.includes(entry) ? { ...entry, state } : entry));
    return this.#edit(
      `mark ${listOf(named)} ${state}`,
      due.flatMap((entry) => entry.mark(state)),
      expected,
    );
  }

  annotate(id: string, notes: string): Plan {
    const { entry } = this.#find(id);
    if ((entry.notes ?? '') === notes.trim()) return this;
    return this.#edit(`write the notes of ${id}`, entry.annotate(notes.trim()), this.entries);
  }

  add(story: NewStory): Plan {
    const ids = this.stories.map(({ id }) => id);
    const usesIds = ids.length === 0 || this.entries.filter(({ id }) => id !== undefined).length * 2 >= ids.length;
    const isPosition = !usesIds && story.id === String(ids.length + 1);
    // The id after `issue-12` is that of another issue.
    const own = this.stories.flatMap(({ id, importedFrom }) => (importedFrom ? [] : id));
    const id = isPosition ? undefined : (story.id ?? (usesIds ? nextId(own) : undefined));
    const added = this.#checked({ ...story, id, priority: story.priority ?? this.#lastPriority() }, ids);
    return this.#edit('add a story', this.#outline.append(added), [...this.entries, asOpen(added)]);
  }

  split(id: string, parts: NewStory[]): Plan {
    const { index, entry, story } = this.#find(id);
    if (parts.length === 0) throw this.#fault(`${id} cannot be split into nothing`, 'Give at least one part.');
    const ids = this.stories.map((other) => other.id);
    const namesAfter = (at: number): string[] => {
      if (at === index) return named.map((part, offset) => part.id ?? String(index + offset + 1));
      const moves = at > index && this.entries[at]?.id === undefined;
      return [moves ? String(at + parts.length) : (ids[at] ?? '')];
    };
    const referencesAfter = (at: number): string[] =>
      (this.entries[at]?.dependsOn ?? []).flatMap((reference, position) => {
        const target = this.#targets[at]?.[position];
        const stays = target === undefined || (target !== index && namesAfter(target)[0] === ids[target]);
        return stays ? [reference] : namesAfter(target);
      });

    const named: NewStory[] = [];
    for (const part of parts) {
      const taken = [...ids.toSpliced(index, 1), ...named.flatMap((other) => other.id ?? [])];
      const fresh =
        entry.id === undefined ? undefined : partId(id, [id, ...taken, ...parts.flatMap((p) => p.id ?? [])]);
      named.push(this.#checked({ ...part, id: part.id ?? fresh }, taken));
    }
    // What the whole had to wait for, every part waits for; what proved the whole must pass after the last part.
    const written = named.map((part, offset) => ({
      ...part,
      priority: part.priority ?? story.priority,
      engine: part.engine ?? story.engine,
      model: part.model ?? story.model,
      importedFrom: story.importedFrom,
      dependsOn: [...new Set([...referencesAfter(index), ...(part.dependsOn ?? [])])],
      verify: [...new Set([...(part.verify ?? []), ...(offset === parts.length - 1 ? story.verify : [])])],
      allow: [...new Set([...(story.allow ?? []), ...(part.allow ?? [])])],
      notes: part.notes ?? (offset === 0 ? story.notes : undefined),
    }));
    const redirected = this.entries.flatMap((other, at) => {
      const references = referencesAfter(at);
      return at === index || references.join() === other.dependsOn.join() ? [] : other.setDependencies(references);
    });
    const expected = [...this.entries.slice(0, index), ...written.map(asOpen), ...this.entries.slice(index + 1)];
    return this.#edit(`split ${id}`, [...this.#outline.replace(index, written), ...redirected], expected);
  }

  /** Where every story has a priority, a new one goes last. */
  #lastPriority(): number | undefined {
    const priorities = this.stories.flatMap(({ priority }) => priority ?? []);
    if (priorities.length === 0 || priorities.length < this.stories.length) return undefined;
    const isSequence = new Set(priorities).size === priorities.length;
    return Math.max(...priorities) + (isSequence ? 1 : 0);
  }

  #checked(story: NewStory, taken: readonly string[]): NewStory {
    const id = story.id?.trim() || undefined;
    if (story.title.trim() === '') throw this.#fault('a new story needs a title', 'Give it one.');
    if (id !== undefined && taken.includes(id)) {
      throw this.#fault(`there is already a story ${id}`, 'Choose another id, or leave it out to get the next one.');
    }
    return { ...story, id, title: story.title.trim() };
  }

  #find(id: string): { index: number; entry: Entry; story: Story } {
    const index = this.stories.findIndex((story) => story.id === id);
    const [entry, story] = [this.entries[index], this.stories[index]];
    if (entry && story) return { index, entry, story };
    throw this.#fault(`there is no story ${id}`, `Use one of: ${listOf(this.stories.map((other) => other.id))}.`);
  }

  #edit(purpose: string, splices: Splice[], expected: readonly Pick<Entry, 'id' | 'state' | 'allow'>[]): Plan {
    if (splices.length === 0) return this;
    const plan = new SplicedPlan(this.file, spliceText(this.bytes, splices), { read: this.#read, list: this.list });
    const agrees = ({ id, state, allow = [] }: Entry, at: number) =>
      state === expected[at]?.state &&
      id === (expected[at].id ?? id) &&
      // An agent's text must never read back as a grant.
      allow.every((path) => expected[at]?.allow?.some((given) => given.trim() === path.trim()));
    if (plan.entries.length === expected.length && plan.entries.every(agrees)) return plan;
    throw this.#fault(`cannot ${purpose} without changing how other stories read`, 'Make this change by hand.');
  }

  #fault(problem: string, next: string): RalphError {
    return new RalphError('plan', `${this.file}: ${problem}`, { next });
  }
}

const asOpen = ({ allow }: NewStory) => ({ state: 'open', allow }) as const;
