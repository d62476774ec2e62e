// Stories as boxes: free-form lists, `fix_plan.md`, and the `tasks.md` of Kiro, spec-kit and OpenSpec.
import type { NewStory } from '../../core/plan.ts';
import type { Entry, Outline } from '../format.ts';
import type { Source } from '../source.ts';
import { KEYS, priorityOf, stateOf } from '../words.ts';
import { readBody } from './body.ts';
import { parseLabel, writeLabel } from './label.ts';
import { headingsOver, isInside, type Line, linesUnder } from './lines.ts';
import { entryOf, insertAt, setBoxes, styleOf, type Task } from './task.ts';
import { writeField, writeFields, writeProse, writeValue } from './write.ts';

const LEGEND = /^\W*(?:(?:task |status |progress )?(?:legend|key)|status (?:markers|indicators))\W*$/i;
const HAND_OFF = /^\W*(?:\w+ )?hand-?(?:off|over) checklist\W*$/i;
const isUnder = (line: Line, heading: RegExp) => heading.test(line.section?.content.slice(0, 80) ?? '');
const underBox = ({ parent }: Line): boolean => parent !== undefined && (parent.box !== undefined || underBox(parent));
const numberOf = (line: Line) => (line.kind === 'item' && !line.parent ? /^\s*(\d+)/.exec(line.raw)?.[1] : undefined);

/** `- [x] Done` beside `- [ ] Not started` explains the marks. */
function explainsMark(line: Line, lines: Line[]): boolean {
  const meaning = (other?: Line) => (other?.box && other.content.length < 40 ? stateOf(other.content) : undefined);
  const neighbours = [lines[line.index - 1], lines[line.index + 1]];
  return meaning(line) !== undefined && neighbours.some((other) => meaning(other) && meaning(other) !== meaning(line));
}

/** Every top-level box that is a task. */
export function findBoxes(lines: Line[]): Line[] {
  const boxes = lines.filter((line) => line.kind === 'item' && line.box && line.content !== '' && !underBox(line));
  return boxes.filter((line) => !isUnder(line, LEGEND) && !isUnder(line, HAND_OFF) && !explainsMark(line, lines));
}

/** Some plans number their tasks in bold, and have no boxes until the first one is marked. */
export function withNumbered(lines: Line[], boxes: Line[]): Line[] {
  const isListed = (line: Line) =>
    numberOf(line) !== undefined &&
    headingsOver(line).some(({ content }) => /\b(?:tasks|to-?do|backlog)\b/i.test(content.slice(0, 80)));
  const bare = new Set(lines.filter((line) => !line.box && line.content.startsWith('**') && isListed(line)));
  return boxes.every(isListed) ? [...boxes, ...bare].sort((a, b) => a.index - b.index) : boxes;
}

function taskAt(head: Line, lines: Line[], next = lines.length): Task {
  let [from, to] = [head.index + 1, head.index + 1];
  // Text that starts right under the box belongs to it even if it is not indented, and so does all up to the next box.
  const first = lines[from];
  const isFlush = first?.kind === 'text' && !first.afterBlank && !isInside(first, head);
  const belongs = (line: Line) => isInside(line, head) || (isFlush && line.kind !== 'heading' && line.kind !== 'rule');
  while (to < next && belongs(lines[to] as Line)) to++;
  let title = head.content;
  for (let line = first; line && from < to && wraps(line); line = lines[++from]) title += ` ${line.content}`;
  return {
    head,
    label: parseLabel(title),
    body: readBody(lines.slice(from, to), head),
    end: (lines[to - 1] ?? head).end,
  };
}

/** The rest of a sentence that was wrapped. */
const wraps = (line: Line) =>
  line.kind === 'text' && !line.afterBlank && /^[\p{Ll}(](?![\w ]{0,20}:)/u.test(line.content);

/** `## High Priority`, `## P1 - Sync`. Phases run in their own order, whatever priority they mention. */
function headingPriority(line: Line): number | undefined {
  for (const { content } of headingsOver(line)) {
    const text = content.slice(0, 120);
    const found = /(\w+)[ -]priority\b(?!:? P?\d)|\bpriority:? (\w+)|^\W*(P\d)\b/i.exec(text);
    const word = /^\W*phase/i.test(text) ? undefined : found?.slice(1).find(Boolean);
    const priority = word === undefined ? undefined : priorityOf(word);
    if (priority !== undefined) return priority;
  }
  return undefined;
}

/** A checklist can be followed by a `## Step 2: ...` section for each of its boxes. Their text, by id. */
function detailsOf(source: Source, lines: Line[], heads: Line[]): Map<string | undefined, string> {
  const withBoxes = new Set(heads.flatMap(headingsOver));
  const details = new Map<string | undefined, string>();
  for (const heading of lines.filter((line) => line.level > 0 && !withBoxes.has(line))) {
    const { id, shape } = parseLabel(heading.content);
    // A bare number is more likely a chapter's.
    if (id === undefined || !/\p{L}/u.test(shape[0] + id)) continue;
    details.set(id, source.text.slice(heading.end, (linesUnder(heading, lines).at(-1) ?? heading).end).trim());
  }
  return details;
}

export function checklistOutline(
  source: Source,
  lines: Line[],
  heads: Line[],
): Pick<Outline, 'entries' | 'append' | 'replace'> {
  const { eol } = source;
  source.checkCount(heads.length);
  const tasks = heads.map((head, at) => taskAt(head, lines, heads[at + 1]?.index));
  // A section without a priority keeps its place after the one before.
  const stated = heads.map(headingPriority);
  let current = stated.find((priority) => priority !== undefined);
  const priorities = stated.map((priority) => (current = priority ?? current));

  // Where finished tasks were deleted, the list's numbers are what references mean, and positions are not.
  const countsOn = Number(heads[0] && numberOf(heads[0])) > 1;
  const details = detailsOf(source, lines, heads);

  const bulletOf = (head: Line) => source.text.slice(head.start, head.box ? head.box.start - 1 : head.contentStart);
  const marginOf = (bullet: string) => `${bullet.replace(/\S/g, ' ')}${bullet.trimStart().length < 2 ? ' ' : ''}`;
  const style = () => ({ ...styleOf(tasks), bullet: '- ' });

  function entry(task: Task, at: number): Entry {
    const { head, body, label } = task;
    const notesLine = (value: string) => marginOf(bulletOf(head)) + writeField(style(), [KEYS.notes, 'notes'], value);
    const isFlush = lines[head.index + 1]?.parent !== head && task.end > head.end;
    // Kiro writes sub-task 2.1 beside its parent 2.
    const parts: string[] = [];
    const isPart = (id?: string): id is string => label.id !== undefined && id?.startsWith(`${label.id}.`) === true;
    for (let next = at + 1, id = tasks[next]?.label.id; isPart(id); id = tasks[++next]?.label.id) parts.push(id);
    return {
      ...entryOf(task, (value) =>
        insertAt(task.end, eol + (isFlush ? notesLine(value).trimStart() : notesLine(value))),
      ),
      id: body.id ?? label.id ?? (countsOn ? numberOf(head) : undefined),
      description: [body.description, details.get(label.id)].filter(Boolean).join('\n\n') || undefined,
      priority: body.priority ?? priorities[at],
      parts,
      state: head.box?.ticked ? 'done' : 'open',
      warnings: [],
      mark: (state) =>
        head.box ? setBoxes(source, [head.box, ...body.boxes], state) : insertAt(head.contentStart, '[x] '),
    };
  }

  function write(story: NewStory, at: number, step: number): string {
    const { head, label: model } = tasks[at] as Task;
    const bullet = bulletOf(head).replace(/\d+/, (number) => String(Number(number) + step));
    const label = writeLabel(story, model.shape);
    const rows = [
      ...writeProse(story.description, style()),
      ...(story.criteria ?? []).map((text) => `- [ ] ${writeValue(text)}`),
      ...writeFields(
        { ...story, priority: story.priority === priorities[at] ? undefined : story.priority },
        label,
        style(),
      ),
    ];
    return [`${bullet}[ ] ${label}`, ...rows.map((row) => row && marginOf(bullet) + row)].join(eol);
  }

  const gapAt = (at: number) =>
    at > 0 && heads[at]?.afterBlank && heads[at].section === heads[at - 1]?.section ? eol + eol : eol;
  return {
    entries: tasks.map(entry),
    append(story) {
      const at = tasks.length - 1;
      const { head, end } = tasks[at] as Task;
      const finished =
        head.section && isUnder(head, /^\W*(?:completed?|done|finished)(?: \w+)?\W*$/i) ? head.section : undefined;
      const opening = finished ? `${eol}${eol}${'#'.repeat(finished.level)} More tasks${eol}${eol}` : gapAt(at);
      return insertAt(end, opening + write(story, at, 1));
    },
    replace: (at, stories) =>
      tasks.slice(at, at + 1).map(({ head, end }) => ({
        start: head.start,
        end,
        text: stories.map((story, step) => write(story, at, step)).join(gapAt(at)),
      })),
  };
}
