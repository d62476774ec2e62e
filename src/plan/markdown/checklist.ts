// Stories as boxes: free-form lists, `fix_plan.md`, and the `tasks.md` of Kiro, spec-kit and OpenSpec.
import type { NewStory } from '../../core/plan.ts';
import type { Splice } from '../../sys/text.ts';
import type { Entry, Stories } from '../format.ts';
import { judgeMarkers, wordFor } from '../markers.ts';
import { ruleOut } from '../scope.ts';
import type { Source } from '../source.ts';
import { KEYS, priorityOf } from '../words.ts';
import { readBody } from './body.ts';
import { isUnder, numberOf } from './items.ts';
import { parseLabel, writeLabel } from './label.ts';
import { headingsOver, isInside, type Line, linesUnder } from './lines.ts';
import { entryOf, insertAt, newSection, outermostRuling, setBoxes, setMarkers, styleOf, type Task } from './task.ts';
import { writeField, writeFields, writeProse, writeValue } from './write.ts';

const FINISHED = /^\W*(?:completed?|done|finished)(?: \w+)?\W*$/i;
const STRUCK = /^~~([^~]+)~~(?: \([^()]*\))?$/;
/** A remark that says why a box was left open on purpose. */
const EXCUSED = /\((?:optional|skipped|deferred|later|blocked|requires|n\/a|not needed|out of scope)\b[^()]*\)$/i;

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

/** Spec-kit's tasks keep their order unless they say `[P]`, and even those wait for the phase before. */
function independenceOf(tasks: Task[]): (boolean | undefined)[] {
  if (!tasks.some(({ label }) => label.independent || /^T\d{3}$/.test(label.id ?? ''))) return [];
  const phases = tasks.map(({ head }) => headingsOver(head).find(({ content }) => /^\W*Phase\b/i.test(content)));
  return tasks.map(({ label }, at) => {
    const joinsEarlierPhase = tasks[at - 1]?.label.independent && phases[at - 1] !== phases[at];
    return label.independent && !joinsEarlierPhase;
  });
}

function stateOfTask({ head, body }: Task, under: Line[]): Pick<Entry, 'state' | 'conflicted' | 'warnings'> {
  const isLeft = ({ box, content }: Line) => box && !box.ticked && !box.isOptional && !STRUCK.test(content);
  const left = head.box?.ticked ? under.filter(isLeft) : [];
  if (left.some(({ content }) => !EXCUSED.test(content))) {
    const warning = 'is ticked, but has an open box under it, so it counts as open. Tick that too, or remove it.';
    return { state: 'open', conflicted: true, warnings: [warning] };
  }
  if (!head.box || body.markers.length > 0) {
    const box = head.box ? [{ key: 'box', word: head.box.ticked ? 'done' : 'open' }] : [];
    return judgeMarkers([...box, ...body.markers]);
  }
  const warnings = left.length > 0 ? ['counts as done, although a box under it was left open with a reason.'] : [];
  return { state: head.box.ticked ? 'done' : STRUCK.test(head.content) ? 'skipped' : 'open', warnings };
}

function nestedIn(head: Line, lines: Line[]): Line[] {
  let to = head.index + 1;
  while (lines[to] && isInside(lines[to] as Line, head)) to++;
  return lines.slice(head.index + 1, to);
}

function mark(source: Source, { head, body }: Task, state: 'done' | 'open'): Splice[] {
  if (!head.box) return body.markers.length > 0 ? [] : insertAt(head.contentStart, state === 'done' ? '[x] ' : '[ ] ');
  const struck = state === 'open' ? STRUCK.exec(head.content)?.[1] : undefined;
  const start = head.contentStart;
  const restored = struck === undefined ? [] : [{ start, end: start + struck.length + 4, text: struck }];
  return [...setBoxes(source, [head.box, ...body.boxes], state), ...restored];
}

export function checklistOutline(source: Source, lines: Line[], heads: Line[]): Stories {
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
  const independence = independenceOf(tasks);
  const markers = tasks.flatMap(({ body }) => body.markers);

  const bulletOf = (head: Line) =>
    source.text.slice(head.start, head.box ? head.box.opening : head.contentStart).replace(/^\s*$/, '$&- ');
  const marginOf = (bullet: string) => `${bullet.replace(/\S/g, ' ')}${bullet.trimStart().length < 2 ? ' ' : ''}`;
  const style = () => ({ ...styleOf(tasks), bullet: '- ' });

  function entry(task: Task, at: number): Entry {
    const { head, body, label } = task;
    const notesLine = (value: string) => marginOf(bulletOf(head)) + writeField(style(), [KEYS.notes, 'notes'], value);
    const isFlush = lines[head.index + 1]?.parent !== head && task.end > head.end;
    // Kiro writes sub-task 2.1 beside its parent 2.
    const parts: number[] = [];
    for (let next = at + 1; label.id && tasks[next]?.label.id?.startsWith(`${label.id}.`); next++) parts.push(next);
    return {
      ...entryOf(task, (value) =>
        insertAt(task.end, eol + (isFlush ? notesLine(value).trimStart() : notesLine(value))),
      ),
      id: body.id ?? label.id ?? (countsOn ? numberOf(head) : undefined),
      description: [body.description, details.get(label.id)].filter(Boolean).join('\n\n') || undefined,
      priority: body.priority ?? priorities[at],
      parts,
      independent: independence[at],
      ...stateOfTask(task, nestedIn(head, lines)),
      mark: (state) => [...mark(source, task, state), ...setMarkers(body, state, markers)],
    };
  }

  function write(story: NewStory, at: number, step: number): string {
    const { head, body, label: model } = tasks[at] as Task;
    const marker = head.box ? undefined : body.markers[0];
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
      ...(marker
        ? [writeField({ ...style(), capitals: false }, [[], marker.key], wordFor('open', marker, markers))]
        : []),
    ];
    return [`${bullet}${marker ? '' : '[ ] '}${label}`, ...rows.map((row) => row && marginOf(bullet) + row)].join(eol);
  }

  const gapAt = (at: number) =>
    at > 0 && heads[at]?.afterBlank && heads[at].section === heads[at - 1]?.section ? eol + eol : eol;
  return {
    entries: tasks.map((task, at) => ruleOut(source, entry(task, at), task.head.ruledOutBy?.content)),
    append(story) {
      const at = tasks.length - 1;
      const { head, end } = tasks[at] as Task;
      const finished = head.section && isUnder(head, FINISHED) ? head.section : undefined;
      const closed = outermostRuling(head) ?? finished;
      const opening = closed ? newSection(source, closed) : gapAt(at);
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
