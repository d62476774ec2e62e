// Stories as headings: done by a `passes` or `Status` field, or else when all their boxes are ticked.
import type { NewStory } from '../../core/plan.ts';
import type { Entry, Stories } from '../format.ts';
import { judgeMarkers, markersToWrite, wordFor } from '../markers.ts';
import { ruleOut } from '../scope.ts';
import type { Source } from '../source.ts';
import { KEYS, stateOf } from '../words.ts';
import { FIELD_NAMES, readBody } from './body.ts';
import { fieldOf, markerOf, nestedMarkerOf } from './fields.ts';
import { DONE_SIGNS, parseLabel, writeLabel } from './label.ts';
import { headingsOver, isUnderAny, type Line, linesUnder } from './lines.ts';
import { entryOf, insertAt, newSection, outermostRuling, setBoxes, setMarkers, styleOf, type Task } from './task.ts';
import { writeField, writeSection } from './write.ts';

const STORY_NAME = /^\W*(?:US\W{0,3}\d|Task |Story |User Story )/i;

const isLabel = (heading: Line) => {
  const field = fieldOf(heading);
  return field?.value === '' && [...FIELD_NAMES, 'status'].includes(field.name);
};

/** The headings that have a done field, and those that have acceptance criteria. */
function survey(lines: Line[]): { flagged: Set<Line>; withStatus: Set<Line>; withCriteria: Set<Line> } {
  const found = { flagged: new Set<Line>(), withStatus: new Set<Line>(), withCriteria: new Set<Line>() };
  const nested = new Map<Line, number>();
  for (const line of lines) {
    if (line.section && nestedMarkerOf(line)) nested.set(line.section, (nested.get(line.section) ?? 0) + 1);
    const field = line.parent ? undefined : fieldOf(line);
    if (!field) continue;
    const heading = headingsOver(line).find((over) => !isLabel(over));
    if (!heading) continue;
    const marker = markerOf(field);
    if (marker && field.name !== 'status') found.flagged.add(heading);
    else if (marker && stateOf(marker.word)) found.withStatus.add(heading);
    else if (field.name === 'acceptancecriteria') found.withCriteria.add(heading);
  }
  // Several under one heading belong to the items that they are nested in.
  if ([...nested].every(([heading, count]) => count === 1 && parseLabel(heading.content).id))
    for (const heading of nested.keys()) found.flagged.add(heading);
  return found;
}

function storyHeadings(lines: Line[]): { heads: Set<Line>; certain: boolean } {
  const { flagged, withStatus, withCriteria } = survey(lines);
  const headings = lines.filter(({ kind }) => kind === 'heading');
  const labels = new Map(headings.map((line) => [line, parseLabel(line.content)]));
  const idOf = (line: Line) => labels.get(line)?.id;
  // A `Status:` under the document's title, or under a phase, is not a story's.
  const isTitle = (line: Line) => line === headings[0] && line.level === 1 && idOf(line) === undefined;
  const hasStatus = (line: Line) => withStatus.has(line) && !isTitle(line);
  const isNamed = (line: Line) =>
    idOf(line) !== undefined && (line.box || withCriteria.has(line) || STORY_NAME.test(line.content));
  const evident = headings.filter((line) => flagged.has(line) || hasStatus(line) || isNamed(line));
  const kindOf = (line: Line) => `${line.level} ${labels.get(line)?.shape[0]}${idOf(line)?.replace(/\d.*/, '')}`;
  const kinds = new Set(evident.filter(idOf).map(kindOf));
  const heads = new Set([...evident, ...headings.filter((line) => idOf(line) && kinds.has(kindOf(line)))]);
  // Among its neighbours, `Req 2` is a story like `REQ-1`, however its id was typed.
  const seriesOf = ({ level, content }: Line) => {
    const letters = /^\P{L}{0,6}(\p{L}{1,12})[^\p{L}\d]{0,3}\d/u.exec(content)?.[1];
    return letters && `${level} ${letters.toLowerCase()}`;
  };
  const series = new Set(evident.filter(idOf).map(seriesOf));
  for (const line of headings) if (series.has(seriesOf(line) ?? '')) heads.add(line);
  const identified = evident.filter(idOf).length;
  const isMarked = (line: Line) => flagged.has(line) || hasStatus(line);
  // Among stories with ids, a heading with only a status is a summary.
  for (const line of heads)
    if (
      identified > 1 &&
      !idOf(line) &&
      !series.has(seriesOf(line) ?? '') &&
      !flagged.has(line) &&
      !hasOwnId(lines, line)
    )
      heads.delete(line);
  // With a `#` too many, US-002 is still no part of US-001. US-001.1 is, and so is PROJ-2 of the epic PROJ-1.
  const formOf = (line: Line) =>
    idOf(line) && STORY_NAME.test(line.content)
      ? `${labels.get(line)?.shape[0]}${idOf(line)?.replace(/\d+/g, '0')}`
      : line;
  for (const line of [...heads]) {
    const [marked, ...others] = headingsOver(line).filter((over) => heads.has(over) && formOf(over) !== formOf(line));
    if (marked && isMarked(marked) && !isMarked(line) && idOf(marked)) heads.delete(line);
    else for (const over of marked ? [marked, ...others] : []) heads.delete(over);
  }
  const sure = [...heads].filter((line) => flagged.has(line) || line.box || (hasStatus(line) && idOf(line)));
  return { heads, certain: sure.some((line) => flagged.has(line)) || sure.length > 1 };
}

function hasOwnId(lines: Line[], heading: Line): boolean {
  for (let at = heading.index + 1; lines[at]?.section === heading; at++) {
    if (fieldOf(lines[at] as Line)?.name === 'id') return true;
  }
  return false;
}

/** The story headings, unless the file is better read as a checklist with this many `boxes`. */
export function findSections(source: Source, lines: Line[], all: Line[]): { tasks: Task[]; certain: boolean } {
  const boxes = all.filter(({ ruledOutBy }) => !ruledOutBy);
  const { heads, certain } = storyHeadings(lines);
  source.checkCount(heads.size);
  const inside = boxes.filter((box) => isUnderAny(box, heads));
  const named = [...heads].some(({ content }) => /^\W*US\W{0,3}\d/.test(content));
  const arePhases = [...heads].every(({ content }) => /^\W*(?:Phase|Milestone|Sprint)\b/i.test(content));
  const ownIds = inside.filter(({ content }) => /^T\d{3}/.test(parseLabel(content).id ?? '')).length;
  const holdsTheBoxes = inside.length * (named ? 4 : 2) >= boxes.length && ownIds * 2 <= inside.length;
  // One section with a status reports on the list that it holds.
  const isSummary = heads.size === 1 && [...heads].every(({ content }) => parseLabel(content).id === undefined);
  if (!certain && boxes.length > 0 && (arePhases || isSummary || !holdsTheBoxes)) return { tasks: [], certain };

  const ids = new Set(Array.from(heads, ({ content }) => parseLabel(content).id));
  const tasks = [...heads]
    .sort((a, b) => a.index - b.index)
    .map((head) => {
      const under = linesUnder(head, lines, heads);
      const warnings = under.flatMap((line) => boldStoryWarning(line, ids) ?? []);
      return {
        head,
        label: parseLabel(head.content),
        body: readBody(under),
        end: (under.at(-1) ?? head).end,
        warnings,
      };
    });
  return { tasks, certain };
}

/** A line such as `**US-003: Three**` may be a story without its `###`, or only speak of one. */
function boldStoryWarning({ kind, content }: Line, ids: ReadonlySet<string | undefined>): string | undefined {
  const id = kind === 'text' && /^\*\*US\W{0,3}\d.*\*\*$/.test(content.trim()) ? parseLabel(content).id : undefined;
  if (id === undefined || ids.has(id)) return undefined;
  return `has ${id} in bold in its text, which is not read as a story. If it is one, make that line a heading.`;
}

/** `empty` is the heading under which the first story of an empty plan goes. */
export function sectionsOutline(source: Source, tasks: Task[], empty?: Line): Stories {
  const { eol } = source;
  const markers = tasks.flatMap(({ body }) => markersToWrite(body.markers));
  function markerLine(state: 'done' | 'open'): string {
    const model = markers.at(-1) ?? { key: 'passes', word: 'false' };
    const style = { ...styleOf(tasks), capitals: false };
    return writeField(style, [[], model.key], wordFor(state, model, markers));
  }

  function entry(task: Task): Entry {
    const { head, body, label } = task;
    const [first, second] = body.markers.filter(({ field }) => field.name === 'passes' || label.id === undefined);
    if (second && second.field.name === first?.field.name) {
      const problem = `a second "${second.key}" field under one heading`;
      throw source.fault(second.start, problem, 'Give each story a heading of its own, such as "### US-001: Title".');
    }
    const boxes = head.box ? [head.box] : body.boxes;
    const allTicked = boxes.length > 0 && boxes.every(({ ticked }) => ticked);
    const addLine = (text: string) => insertAt(task.end, eol + (/^[-*+] /.test(text) ? '' : eol) + text);
    const common = entryOf(task, (value) => addLine(writeField(styleOf(tasks), [KEYS.notes, 'notes'], value)));
    const byBoxes = boxes.length > 0 ? [{ key: 'boxes', word: allTicked ? 'done' : 'open' }] : [];
    const signs = Array.from(head.content.matchAll(DONE_SIGNS), ({ 0: sign, index }) => {
      const start = head.contentStart + index;
      return { start, end: start + sign.length, text: '' };
    });
    const bySign = signs.length > 0 ? [{ key: 'heading', word: 'done' }] : [];
    function setState(state: 'done' | 'open') {
      if (body.markers.length === 0)
        return boxes.length > 0 ? setBoxes(source, boxes, state) : addLine(markerLine(state));
      return [...setMarkers(body, state, markers), ...(head.box ? setBoxes(source, [head.box], state) : [])];
    }
    const judged = judgeMarkers([...bySign, ...(body.markers.length > 0 ? body.markers : byBoxes)]);
    return Object.assign(common, judged, {
      warnings: [...judged.warnings, ...(task.warnings ?? [])],
      mark: (state: 'done' | 'open') => [...(state === 'open' ? signs : []), ...setState(state)],
    });
  }

  function write(story: NewStory, model: Task | undefined): string {
    const byBoxes = model !== undefined && markers.length === 0 && Boolean(story.criteria?.length);
    return writeSection(story, {
      level: model?.head.level ?? Math.min((empty?.level ?? 1) + 1, 6),
      label: writeLabel(story, model?.label.shape ?? ['', ': ', '']),
      // Only an id makes a heading without a field a story.
      marker: byBoxes && parseLabel(`${story.id}: x`).id === story.id ? undefined : markerLine('open'),
      style: styleOf(tasks),
    }).join(eol);
  }

  return {
    entries: tasks.map((task) => ruleOut(source, entry(task), task.head.ruledOutBy?.content)),
    append(story) {
      const last = tasks.at(-1);
      const closed = last && outermostRuling(last.head);
      return insertAt(
        last?.end ?? empty?.end ?? 0,
        (closed ? newSection(source, closed) : eol + eol) + write(story, last),
      );
    },
    replace: (index, stories) =>
      tasks.slice(index, index + 1).map((task) => ({
        start: task.head.start,
        end: task.end,
        text: stories.map((story) => write(story, task)).join(eol + eol),
      })),
  };
}
