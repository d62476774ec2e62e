// Compares the plan that an agent was given with the one it left behind.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../core/objects.ts';
import type { NewStory, Plan, PlanEdits, Story } from '../core/plan.ts';
import { clip, oneLine } from '../core/text.ts';
import type { Entry } from './format.ts';
import { parsePlan } from './parse.ts';
import { SplicedPlan } from './plan.ts';

/** Text as it is after any reformatting: rewrapped, with other bullets or emphasis, or with boxes ticked. */
const gist = (text = '') =>
  text
    .replace(/^[ \t]*(?:[-*+]|\d+[.)])[ \t]+(?:\[.\][ \t])?/gm, '')
    .replace(/[\s*_\\]+/g, '')
    .normalize();

const MOST_REMARKS = 100;

const wording = (entry: Entry) => JSON.stringify([entry.title, entry.description, ...entry.criteria].map(gist));

/** For each story of `before`, its position in `after`. The surest evidence is used first. */
function match(before: readonly Entry[], after: readonly Entry[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const used = new Set<number>();
  const pair = (from: number, to: number) => {
    pairs.set(from, to);
    used.add(to);
  };
  const keys: ((entry: Entry) => string | undefined)[] = [
    // Nearly all stories are untouched, and this key is the cheapest.
    ({ id, title, description, criteria }) => [id, title, description, ...criteria].join('\n'),
    (entry) => `${entry.id}\n${wording(entry)}`,
    (entry) => `${entry.id}\n${gist(entry.title)}`,
    // Before ids, since inserting into a numbered list renumbers what follows.
    wording,
    (entry) => entry.id,
    (entry) => gist(entry.title),
  ];
  for (const keyOf of keys) {
    const waiting = groupBy([...after.entries()].reverse(), ([to, entry]) => (used.has(to) ? undefined : keyOf(entry)));
    for (const [from, entry] of before.entries()) {
      const key = pairs.has(from) ? undefined : keyOf(entry);
      const to = key === undefined ? undefined : waiting.get(key)?.pop()?.[0];
      if (to !== undefined) pair(from, to);
    }
  }
  // Agents move a finished task to another section, and add a remark to it.
  const strangers = [...after.entries()].filter(([to]) => !used.has(to)).slice(0, MOST_REMARKS);
  const titles = strangers.map(([to, { title }]) => ({ to, title: gist(title) }));
  for (const [from, entry] of before.entries()) {
    const start = pairs.has(from) || entry.id !== undefined ? '' : gist(entry.title);
    const longer = start && titles.find(({ to, title }) => !used.has(to) && title.startsWith(start));
    if (longer) pair(from, longer.to);
  }
  // Without an id, a stranger in the very place of a missing story is that story, reworded.
  for (const [from, entry] of before.entries()) {
    const to = from === 0 ? 0 : (pairs.get(from - 1) ?? after.length) + 1;
    const isFree = !pairs.has(from) && to < after.length && !used.has(to);
    if (isFree && entry.id === undefined && after[to]?.id === undefined) pair(from, to);
  }
  return pairs;
}

function changedParts(was: Story, is: Story): string[] {
  if (isDeepStrictEqual(was, is)) return [];
  const parts = {
    title: (story: Story) => gist(story.title),
    description: (story: Story) => gist(story.description),
    criteria: (story: Story) => story.criteria.map(gist).join('\n'),
    'verify commands': (story: Story) => story.verify.join('\n'),
    'allowed files': (story: Story) => story.allow?.join('\n'),
    'engine or model': (story: Story) => `${story.engine} ${story.model}`,
    issue: (story: Story) => story.importedFrom,
    priority: (story: Story) => story.priority,
    dependencies: (story: Story) => story.dependsOn.toSorted().join('\n'),
  };
  const changed = Object.entries(parts).flatMap(([name, of]) => (of(was) === of(is) ? [] : [name]));
  // Wrapping a long line moves words from the title to the description.
  const isRewrapped = parts.title(was) + parts.description(was) === parts.title(is) + parts.description(is);
  return isRewrapped ? changed.filter((name) => name !== 'title' && name !== 'description') : changed;
}

/** Where a list has no place for notes, agents write them after the title or the text of the story that they mark. */
function remarksAsNotes(was: Story, is: Story): Story {
  const result = { ...is };
  for (const part of ['title', 'description'] as const) {
    const [old = '', now = ''] = [was[part], is[part]];
    const remark = now.startsWith(old) ? now.slice(old.length) : '';
    if (remark === '' || (old !== '' && !/^(?:\n|:| [-–—([✅])/u.test(remark))) continue;
    result[part] = old;
    result.notes = [result.notes, remark.replace(/^[\s:–—-]+/, '')].filter(Boolean).join('\n');
  }
  return result;
}

function compare(before: SplicedPlan, after: SplicedPlan): PlanEdits {
  const edits: PlanEdits = { marked: [], added: [], notes: {}, damage: [] };
  const pairs = match(before.entries, after.entries);
  // Positions shift, so every id is translated to what it will be in Ralph's own copy.
  const names = new Map([...pairs].map(([from, to]) => [after.stories[to]?.id, before.stories[from]?.id]));
  const taken = new Set(before.stories.map(({ id }) => id));
  const strangers = after.stories.filter(({ id }) => !names.has(id));
  const welcome = strangers.filter(({ state }) => state === 'open');
  const keepsId = (story: Story) => story.idKind !== 'position' && !taken.has(story.id);
  for (const [offset, story] of welcome.entries()) {
    const position = story.idKind === 'position' ? String(before.stories.length + offset + 1) : undefined;
    names.set(story.id, keepsId(story) ? story.id : position);
  }
  const translate = (ids: string[]) => ids.flatMap((id) => names.get(id) ?? []);
  const survivors = new Set(names.values());

  for (const [from, was] of before.stories.entries()) {
    const to = pairs.get(from) ?? -1;
    const [left, oldEntry, newEntry] = [after.stories[to], before.entries[from], after.entries[to]];
    if (!left || !oldEntry || !newEntry) {
      edits.damage.push(`deleted ${was.id}`);
      continue;
    }
    // Setting one of two done keys is a mark too.
    const isMarked = was.state === 'open' && (left.state === 'done' || (newEntry.conflicted && !oldEntry.conflicted));
    const is = isMarked && changedParts(was, left).length > 0 ? remarksAsNotes(was, left) : left;
    const sameReferences = oldEntry.dependsOn.join('\n') === newEntry.dependsOn.join('\n');
    const dependsOn = sameReferences ? was.dependsOn.filter((id) => survivors.has(id)) : translate(is.dependsOn);
    const changed = changedParts(sameReferences ? { ...was, dependsOn } : was, { ...is, dependsOn });
    if (oldEntry.id !== newEntry.id) changed.unshift('id');
    if (changed.length > 0) edits.damage.push(`changed the ${changed.join(', ')} of ${was.id}`);
    if (isMarked) edits.marked.push(was.id);
    else if (was.state !== is.state) edits.damage.push(`${STATE_CHANGES[is.state]} ${was.id}`);
    if (was.notes !== is.notes && gist(was.notes) !== gist(is.notes))
      Object.defineProperty(edits.notes, was.id, { value: is.notes ?? '', enumerable: true });
  }
  for (const story of strangers) {
    if (story.state === 'open')
      edits.added.push(asNew({ ...story, dependsOn: translate(story.dependsOn) }, keepsId(story)));
    else edits.damage.push(`added "${clip(oneLine(story.title), 60)}" as already ${story.state}`);
  }
  const commandsOf = (plan: Plan) => JSON.stringify(plan.gates.map(({ command }) => command).sort());
  if (before.branchName !== after.branchName) edits.damage.push('changed the branch name');
  if (commandsOf(before) !== commandsOf(after)) edits.damage.push("changed the plan's gates");
  return edits;
}

const STATE_CHANGES = { open: 'reopened', skipped: 'skipped', done: 'marked the skipped story' };

function asNew({ id, idKind: _kind, state: _state, independent: _, ...story }: Story, keepsId: boolean): NewStory {
  return keepsId ? { id, ...story } : story;
}

/** What an agent did to the plan. `after` is undefined where the file is gone. Never throws. */
export async function readEdits(before: Plan, after: Uint8Array | undefined): Promise<PlanEdits> {
  const only = (...damage: string[]): PlanEdits => ({ marked: [], added: [], notes: {}, damage });
  if (after === undefined) return only('deleted the file');
  if (Buffer.compare(before.bytes, after) === 0) return only();
  try {
    const original = before instanceof SplicedPlan ? before : await parsePlan(before.file, before.bytes, before.list);
    return compare(original, await parsePlan(before.file, after, before.list));
  } catch {
    return only('left the file unreadable');
  }
}
