import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, type Node, parseTree } from 'jsonc-parser';
import { isObject } from '../../core/objects.ts';
import { objectAt, parseObject } from '../json.ts';
import type { PartsChange, Restored } from './definitions.ts';
import { isSameShell } from './layout.ts';
import { sectionOf } from './packages.ts';

const valuesAt = (node: Node | undefined, key: string): Node[] =>
  (node?.children ?? []).flatMap(({ children: [name, value] = [] }) => (name?.value === key && value ? [value] : []));

/** A deno task may be an object, whose description decides nothing. */
const meaningOf = (script: unknown): string | undefined =>
  JSON.stringify(isObject(script) ? [script.command, script.dependencies] : [script, undefined]);

/** Puts back scripts of a package.json or composer.json, or tasks of a deno.json. */
export function restoreScripts({ path, parts, before, after, onlyNew }: PartsChange): Restored | undefined {
  const section = sectionOf(path);
  const [was, now] = [parseObject(before), parseObject(after)];
  if (!was || !now || !isObject(now[section])) return { kind: 'changed', restored: before };
  const [oldScripts, newScripts] = [objectAt(was, section), objectAt(now, section)];
  const [oldSections, newSections] = [valuesAt(parseTree(before), section), valuesAt(parseTree(after), section)];
  const count = (sections: Node[], name: string) => sections.flatMap((scripts) => valuesAt(scripts, name)).length;
  const isRepeated = (name: string) => count(newSections, name) > Math.max(1, count(oldSections, name));

  const changed = parts
    .filter((name) => !onlyNew || !Object.hasOwn(oldScripts, name))
    .filter((name) => meaningOf(oldScripts[name]) !== meaningOf(newScripts[name]) || isRepeated(name));
  if (changed.length === 0) return undefined;
  const isLayout = changed.every((name) => {
    const [old, current] = [oldScripts[name], newScripts[name]];
    return typeof old === 'string' && typeof current === 'string' && !isRepeated(name) && isSameShell(old, current);
  });
  const kind = isLayout ? 'reformatted' : 'changed';

  const restored = {
    ...now,
    [section]: { ...newScripts, ...Object.fromEntries(changed.map((n) => [n, oldScripts[n]])) },
  };
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(restored)), was)) return { kind, restored: before };

  const indent = /^[ \t]+(?=")/m.exec(after)?.[0] ?? '  ';
  const hasDuplicates = newSections.length > 1 || changed.some((name) => count(newSections, name) > 1);
  if (hasDuplicates) return { kind, restored: `${JSON.stringify(restored, null, indent)}\n` };
  const text = changed.reduce((text, name) => {
    const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
    const options = Object.hasOwn(newScripts, name) ? {} : { formattingOptions };
    return applyEdits(text, modify(text, [section, name], oldScripts[name], options));
  }, after);
  return { kind, restored: text };
}
