import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, type Node, parseTree } from 'jsonc-parser';
import { isObject } from '../../core/objects.ts';
import { objectAt, parseObject } from '../json.ts';
import { sectionOf } from './packages.ts';
import type { PartsChange } from './restore.ts';

const valuesAt = (node: Node | undefined, key: string): Node[] =>
  (node?.children ?? []).flatMap(({ children: [name, value] = [] }) => (name?.value === key && value ? [value] : []));

/** A deno task may be an object, whose description decides nothing. */
const meaningOf = (script: unknown): string | undefined =>
  JSON.stringify(isObject(script) ? [script.command, script.dependencies] : [script, undefined]);

/** Puts back scripts of a package.json or composer.json, or tasks of a deno.json. */
export function restoreScripts({ path, parts, before, after }: PartsChange): string | undefined {
  const section = sectionOf(path);
  const [was, now] = [parseObject(before), parseObject(after)];
  if (!was || !now || !isObject(now[section])) return before;
  const [oldScripts, newScripts] = [objectAt(was, section), objectAt(now, section)];
  const definitions = (text: string, name: string) =>
    valuesAt(parseTree(text), section).flatMap((scripts) => valuesAt(scripts, name)).length;

  const changed = parts.filter(
    (name) =>
      meaningOf(oldScripts[name]) !== meaningOf(newScripts[name]) ||
      definitions(after, name) > Math.max(1, definitions(before, name)),
  );
  if (changed.length === 0) return undefined;

  const restored = {
    ...now,
    [section]: { ...newScripts, ...Object.fromEntries(changed.map((n) => [n, oldScripts[n]])) },
  };
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(restored)), was)) return before;

  const indent = /^[ \t]+(?=")/m.exec(after)?.[0] ?? '  ';
  const hasDuplicates =
    valuesAt(parseTree(after), section).length > 1 || changed.some((name) => definitions(after, name) > 1);
  if (hasDuplicates) return `${JSON.stringify(restored, null, indent)}\n`;
  return changed.reduce((text, name) => {
    const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
    const options = Object.hasOwn(newScripts, name) ? {} : { formattingOptions };
    return applyEdits(text, modify(text, [section, name], oldScripts[name], options));
  }, after);
}
