// The progress file: a section of patterns that every prompt carries, and an entry for each piece of work.
import { withoutTags } from './claim.ts';
import { formatDate, formatTime } from './duration.ts';
import { groupBy } from './objects.ts';
import { clipMiddle, oneLine, printable } from './text.ts';

/** The text is exact (see sys/text.ts): it may start with marks of its encoding, which have to stay first. */
const markOf = (text: string) => /^[\udc01\udc02]?\ufeff?/.exec(text)?.[0] ?? '';
const PATTERNS = /^[\udc01\udc02]?\ufeff?#{1,3} +Codebase Patterns\b.*$/im;
const PATTERNS_HEADING = '## Codebase Patterns';

const linesOf = (text: string) => text.split(/\r?\n/).filter((line) => line.trim() !== '');
const endOfLine = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');

/** Where the section starts, where its lines do, and where it ends. */
function patternsAt(text: string): { start: number; body: number; end: number } | undefined {
  const heading = PATTERNS.exec(text);
  if (!heading) return undefined;
  const body = heading.index + heading[0].length;
  const next = /^(?:#{1,2} |---+\s*$|### +\[?\d{4}-)/gm;
  next.lastIndex = body;
  return { start: heading.index, body, end: next.exec(text)?.index ?? text.length };
}

/** Agents sometimes start a second section further down. */
function split(text: string): { patterns: string[]; log: string } {
  let [patterns, log, rest] = ['', '', text];
  for (let at = patternsAt(rest); at; at = patternsAt(rest)) {
    patterns += rest.slice(at.body, at.end);
    [log, rest] = [log + rest.slice(0, at.start), rest.slice(at.end)];
  }
  return { patterns: linesOf(patterns), log: log + rest };
}

export const patternsOf = (text: string): string[] => split(text).patterns;

/** The end of the file, from the start of an entry where one is near. */
export function latestEntries(text: string, maxLength: number): string {
  const log = split(text.slice(markOf(text).length)).log.trim();
  if (log.length <= maxLength) return log;
  const tail = log.slice(log.length - maxLength);
  const heading = tail.search(/\n#{1,3} /);
  return tail.slice((heading === -1 ? tail.indexOf('\n') : heading) + 1);
}

/** What a new plan's progress file starts with. */
export function onlyPatterns(text: string): string {
  const patterns = patternsOf(text);
  return patterns.length > 0 ? [markOf(text) + PATTERNS_HEADING, ...patterns, ''].join(endOfLine(text)) : '';
}

/** What is missing for a blank line to follow the text. */
function gapAfter(text: string, eol: string): string {
  if (text === '' || text.endsWith(eol + eol)) return '';
  return text.endsWith('\n') ? eol : eol + eol;
}

export function appendEntry(text: string, entry: string): string {
  const eol = endOfLine(text);
  return text + gapAfter(text, eol) + entry.trim().replace(/\r?\n/g, eol) + eol;
}

/** For what may be done twice, as after a kill. */
export function appendOnce(text: string, entry: string): string {
  const wholeLines = (some: string) => `\n${linesOf(some).join('\n')}\n`;
  return wholeLines(text).includes(wholeLines(entry.trim())) ? text : appendEntry(text, entry);
}

function addPatterns(text: string, lines: readonly string[]): string {
  const known = new Set(patternsOf(text));
  const fresh = lines.filter((line) => !known.has(line));
  if (fresh.length === 0) return text;
  const [at, eol, mark] = [patternsAt(text), endOfLine(text), markOf(text)];
  if (!at) return [mark + PATTERNS_HEADING, ...fresh, '', text.slice(mark.length)].join(eol);
  const end = text.slice(0, at.end).trimEnd().length;
  return text.slice(0, end) + eol + fresh.join(eol) + (text.slice(end) || eol);
}

/** Text before the first heading is an entry too, with an empty heading. */
function entriesOf(log: string): { text: string; heading: string; lines: string[] }[] {
  return log.split(/^(?=#{1,3} )/m).map((text) => {
    const lines = linesOf(text);
    return /^#{1,3} /.test(text)
      ? { text, heading: lines[0] ?? '', lines: lines.slice(1) }
      : { text, heading: '', lines };
  });
}

/** Whole new entries, and the new lines of edited ones. */
function additions(before: string, after: string): string {
  if (after.startsWith(before)) return after.slice(before.length);
  const earlier = groupBy(entriesOf(before), ({ heading }) => heading);
  const linesUnder = new Map(
    [...earlier].map(([heading, all]) => [heading, new Set(all.flatMap(({ lines }) => lines))]),
  );
  const added = entriesOf(after).map(({ text, heading, lines }) => {
    const known = linesUnder.get(heading);
    if (!known) return text.trim();
    const fresh = lines.filter((line) => !known.has(line));
    return fresh.length > 0 ? [heading, ...fresh].join('\n').trim() : '';
  });
  return added.filter(Boolean).join('\n\n');
}

function hasDropped(given: string, returned: string): boolean {
  if (returned.startsWith(given)) return false;
  const kept = groupBy(linesOf(returned), String);
  return [...groupBy(linesOf(given), String)].some(([line, { length }]) => (kept.get(line)?.length ?? 0) < length);
}

export interface Absorbed {
  text: string;
  wroteEntry: boolean;
  /** Earlier text was missing, and is back. */
  dropped: boolean;
}

/** Adds to `master` whatever an agent added to the copy that it was `given`. Nothing is ever taken away. */
export function absorbProgress(master: string, given: string, returned: string): Absorbed {
  if (returned === given) return { text: master, wroteEntry: false, dropped: false };
  const [before, after] = [split(given), split(returned)];
  const entries = additions(before.log, after.log).trim();
  const outcome = { wroteEntry: entries !== '', dropped: hasDropped(given, returned) };
  if (master === given && !outcome.dropped) return { text: returned, ...outcome };
  const text = addPatterns(master, after.patterns);
  return { text: entries ? appendOnce(text, entries) : text, ...outcome };
}

/** The entry that Ralph writes for an agent that wrote none. Quoted, so that its words cannot start a section. */
export function entryFor(story: { id: string; title: string }, finalMessage: string, at: number): string {
  const summary = clipMiddle(printable(withoutTags(finalMessage)), 1500) || 'The agent left no summary.';
  // Half of a clipped character would be written as a stray byte.
  const quoted = summary.replace(/^/gm, '> ').replace(/ +$|\p{Cs}/gmu, '');
  return `## ${formatDate(at)} ${formatTime(at)} - ${oneLine(`${story.id}: ${story.title}`)}\n\n${quoted}\n\n---`;
}
