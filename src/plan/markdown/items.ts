// Which list items are tasks.
import { stateOf } from '../words.ts';
import { fieldOf, markerOf, nestedMarkerOf } from './fields.ts';
import { headingsOver, type Line } from './lines.ts';

const LEGEND = /^\W*(?:(?:task |status |progress |checkbox )?(?:legend|key)|status (?:markers|indicators))\W*$/i;
const HAND_OFF = /^\W*(?:\w+ )?hand-?(?:off|over) checklist\W*$/i;

export const isUnder = (line: Line, heading: RegExp): boolean => heading.test(line.section?.content.slice(0, 80) ?? '');

export const numberOf = (line: Line): string | undefined =>
  line.kind === 'item' && !line.parent ? /^\s*(\d+)/.exec(line.raw)?.[1] : undefined;

const underBox = ({ parent }: Line): boolean => parent !== undefined && (parent.box !== undefined || underBox(parent));

/** Whether the text only says what its mark means, as in `- [x] Done` or `- [-] = blocked (see notes)`. */
function explainsMark({ box, content }: Line): boolean {
  if (/^(?:= |means )/.test(content)) return true;
  const meaning = stateOf(/^([\p{L} *-]{1,30})(?:\([^()]*\)|\/[\p{L} ]+)?$/u.exec(content)?.[1] ?? '');
  return meaning !== undefined && (meaning === 'done') === box?.ticked;
}

/** Boxes on consecutive lines. */
function runsOf(boxes: Line[]): Line[][] {
  const runs: Line[][] = [];
  for (const box of boxes) {
    const run = runs.at(-1);
    if (run?.at(-1)?.index === box.index - 1 && !box.afterBlank) run.push(box);
    else runs.push([box]);
  }
  return runs;
}

/** A legend shows each mark once. Tasks may follow it without a gap. */
function withoutLegend(run: Line[], lines: Line[], text: string): Line[] {
  const marks = run.slice(0, 8).map(({ box }) => text.slice(box?.start, box?.end));
  const label = lines[(run[0]?.index ?? 0) - 1];
  const isLabelled = LEGEND.test(label?.content.slice(0, 80) ?? '') && new Set(marks).size === run.length;
  const length = run.findIndex((line, at) => !explainsMark(line) || marks.indexOf(marks[at] ?? '') !== at);
  const legend = isLabelled || length < 0 ? run : run.slice(0, length);
  return legend.length > 1 && legend.some(({ box }) => box?.ticked) ? run.slice(legend.length) : run;
}

/** Every top-level box that is a task. */
export function findBoxes(text: string, lines: Line[]): Line[] {
  const boxes = lines.filter((line) => line.kind === 'item' && line.box && line.content !== '' && !underBox(line));
  return runsOf(boxes)
    .flatMap((run) => withoutLegend(run, lines, text))
    .filter((line) => !isUnder(line, LEGEND) && !isUnder(line, HAND_OFF));
}

/** The items with a done field under them. A `Status:` counts only where there are no boxes to go by. */
function withFields(lines: Line[], boxes: Line[]): Line[] {
  const isMarker = (line: Line) =>
    boxes.length > 0 ? nestedMarkerOf(line) : stateOf(markerOf(fieldOf(line))?.word ?? '');
  const owners = lines.flatMap((line) => (line.parent && !line.parent.parent && isMarker(line) ? line.parent : []));
  return [...new Set(owners)];
}

/** The tasks of a list. Some plans number theirs in bold, and have no boxes until the first one is marked. */
export function findItems(lines: Line[], boxes: Line[]): Line[] {
  const isListed = (line: Line) =>
    numberOf(line) !== undefined &&
    headingsOver(line).some(({ content }) => /\b(?:tasks|to-?do|backlog)\b/i.test(content.slice(0, 80)));
  const marked = new Set(withFields(lines, boxes));
  const own = boxes.filter(({ parent }) => !parent || !marked.has(parent));
  const bare = own.every(isListed) ? lines.filter((line) => line.content.startsWith('**') && isListed(line)) : [];
  return [...new Set([...own, ...marked, ...bare])].sort((a, b) => a.index - b.index);
}
