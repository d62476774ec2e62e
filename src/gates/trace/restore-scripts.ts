import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { isObject } from '../../core/objects.ts';
import { objectAt, parseObject } from '../json.ts';
import { differsInLayout, type PartsChange, type Restored } from './definitions.ts';
import { sectionOf } from './packages.ts';

/** A deno task may be an object, whose description decides nothing. */
const meaningOf = (script: unknown): string =>
  typeof script === 'string'
    ? script
    : JSON.stringify(isObject(script) ? [script.command, script.dependencies] : [script]);

/** Puts back scripts of a package.json or composer.json, or tasks of a deno.json. New dependencies stay. */
export function restoreScripts({ path, parts, before, after, onlyNew }: PartsChange): Restored | undefined {
  const section = sectionOf(path);
  const [was, now] = [parseObject(before), parseObject(after)];
  if (!was || !now || !isObject(now[section])) return { kind: 'changed', restored: before };
  const [old, current] = [objectAt(was, section), objectAt(now, section)];
  const differing = (scripts: typeof old) =>
    parts.filter((name) => !(onlyNew && Object.hasOwn(old, name)) && meaningOf(old[name]) !== meaningOf(scripts[name]));
  const changed = differing(current);
  if (changed.length === 0) return undefined;

  const isLayout = changed.every((name) => differsInLayout(meaningOf(old[name]), meaningOf(current[name])));
  const text = changed.reduce((text, name) => applyEdits(text, modify(text, [section, name], old[name], {})), after);
  const result = parseObject(text);
  // Of a repeated key, the edit reaches the first and npm reads the last.
  const isUseful = differing(objectAt(result, section)).length === 0 && !isDeepStrictEqual(result, was);
  return { kind: isLayout ? 'reformatted' : 'changed', restored: isUseful ? text : before };
}
