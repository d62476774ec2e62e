// Stories as JSON in a code fence.
import { RalphError } from '../../core/errors.ts';
import type { Outline } from '../format.ts';
import { readAt } from '../formats/json.ts';
import type { Source } from '../source.ts';
import type { Line } from './lines.ts';

const ILLUSTRATION = /^\W*(?:example|sample)s?\b|^\W*(?:\w+ ){0,2}(?:example|template|format|schema)s?\W*$/i;
const PASSES = /"passes"\s*:/i;
const NAMED_LIST = /"(?:(?:user_?)?stories|tasks|features)"\s*:\s*\[/i;
const OTHER_MARKER = /"(?:passed|status|completed?|done)"\s*:/i;

interface Fence {
  json: string;
  start: number;
}

function jsonFences(source: Source, lines: Line[]): Fence[] {
  return lines.flatMap(({ code, content, section }) => {
    if (!code || !/^[`~]+ ?(?:jsonc?)?$/i.test(content)) return [];
    if (section && section.level > 1 && ILLUSTRATION.test(section.content.slice(0, 80))) return [];
    return [{ json: source.text.slice(code.start, code.end), start: code.start }];
  });
}

function joined(outlines: Outline[]): Outline | undefined {
  const last = outlines.at(-1);
  const places = outlines.flatMap((outline) => outline.entries.map((_, index) => ({ outline, index })));
  return (
    last && {
      ...last,
      entries: outlines.flatMap(({ entries }) => entries),
      replace: (at, stories) => places[at]?.outline.replace(places[at].index, stories) ?? [],
    }
  );
}

/** A list with `passes` keys is evidently the plan, so a fault in it is reported. */
export function readEvidentFences(source: Source, lines: Line[]): Outline | undefined {
  const isList = (json: string) => /^\s*\[/.test(json) || (/^\s*\{/.test(json) && NAMED_LIST.test(json));
  const fences = jsonFences(source, lines).filter(({ json }) => PASSES.test(json) && isList(json));
  return joined(fences.map(({ json, start }) => readAt(source, json, start)));
}

/** Any other JSON could be sample data, and counts only where the file has no other tasks. */
export function readPossibleFences(source: Source, lines: Line[]): Outline | undefined {
  const fences = jsonFences(source, lines);
  const loose = fences.filter(({ json }) => /^\s*\{/.test(json) && PASSES.test(json));
  // Stories without a list around them, in one fence or in one each.
  if (loose.length > 0) return joined(loose.map(({ json, start }) => readAt(source, `[${json}]`, start - 1)));
  const outlines = fences
    .filter(({ json }) => json.trim() === '[]' || NAMED_LIST.test(json) || OTHER_MARKER.test(json))
    .flatMap(({ json, start }) => {
      try {
        return readAt(source, json, start);
      } catch (error) {
        if (error instanceof RalphError) return [];
        throw error;
      }
    });
  return outlines.length === 1 ? outlines[0] : undefined;
}
