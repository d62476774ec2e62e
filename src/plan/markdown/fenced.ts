// Stories as JSON in a code fence.
import { RalphError } from '../../core/errors.ts';
import type { Outline } from '../format.ts';
import { readBetween } from '../formats/json.ts';
import type { Source } from '../source.ts';
import type { Line } from './lines.ts';

const ILLUSTRATION = /\b(?:example|sample|template|format|schema)s?\b/i;

/** A list with `passes` keys is evidently the plan. Any other JSON could be sample data, and counts only as a last resort. */
export function readFences(source: Source, lines: Line[], { evident }: { evident: boolean }): Outline | undefined {
  const outlines = lines.flatMap(({ code, content, section }) => {
    if (!code || !/^[`~]+ ?(?:jsonc?)?$/i.test(content) || ILLUSTRATION.test(section?.content.slice(0, 80) ?? ''))
      return [];
    const text = source.text.slice(code.start, code.end).trim();
    const isEvident = /"passes"\s*:/i.test(text) && (text.startsWith('[') || /^\{.*"(?:user_?)?stories"/is.test(text));
    const isPossible =
      text === '[]' || /"(?:passes|passed|status|completed?|done|tasks|(?:user_?)?stories)"\s*:/i.test(text);
    if (evident ? !isEvident : !isPossible) return [];
    try {
      return [readBetween(source, code.start, code.end)];
    } catch (error) {
      if (evident || !(error instanceof RalphError)) throw error;
      return [];
    }
  });
  const last = outlines.at(-1);
  if (!last || (!evident && outlines.length > 1)) return undefined;
  const places = outlines.flatMap((outline) => outline.entries.map((_, index) => ({ outline, index })));
  return {
    ...last,
    entries: outlines.flatMap(({ entries }) => entries),
    replace: (at, stories) => places[at]?.outline.replace(places[at].index, stories) ?? [],
  };
}
