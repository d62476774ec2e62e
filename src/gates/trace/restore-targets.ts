import { posix } from 'node:path';
import { append, type Definition, type PartsChange, type Restored } from './definitions.ts';
import { isJustfile, JUST_SETTINGS, parseJustfile } from './just.ts';
import { DEFAULT_GOAL, firstTarget, includesOf, MAKE_SETTINGS, parseMakefile } from './make.ts';
import { parseSettings, SETTINGS_FILES } from './settings.ts';

/** Every new source file of a C project has to be added to a rule or a variable that its gates reach. */
const BUILD_INPUT = /^([\w./$()-]+\.(c|cc|cpp|cxx|h|hpp|o|a|s|S|m)|-l\w{2,}|-lm|-I\S+|-pthread)$/;

function onlyGainedInputs(was: string, now: string): boolean {
  const words = (text: string) => text.match(/[^ =\n]+|[=\n]/g) ?? [];
  const expected = words(was);
  let at = 0;
  for (const word of words(now)) {
    if (word === expected[at]) at++;
    else if (!BUILD_INPUT.test(word)) return false;
  }
  return at === expected.length;
}

const indexes = new WeakMap<Definition[], Map<string, Definition[]>>();

function named(definitions: Definition[], name: string): Definition[] {
  const index = indexes.get(definitions) ?? new Map<string, Definition[]>();
  if (!indexes.has(definitions)) for (const each of definitions) for (const key of each.names) append(index, key, each);
  indexes.set(definitions, index);
  return index.get(name) ?? [];
}

const contentOf = (definitions: Definition[]) =>
  definitions
    .map(({ names, meaning }) => `${names} ${meaning}`)
    .sort()
    .join('\0');

const phonyIn = (definitions: Definition[]) =>
  new Set(named(definitions, '.PHONY').flatMap(({ value }) => value.split(' ')));

/** Puts back targets and variables of a makefile, recipes and variables of a justfile, or a package manager's settings. */
export function restoreTargets({ path, parts, before, after, onlyNew }: PartsChange): Restored | undefined {
  const isSettings = SETTINGS_FILES.includes(posix.basename(path));
  const parse = isSettings ? parseSettings : isJustfile(path) ? parseJustfile : parseMakefile;
  const was = parse(before);
  const isNew = (name: string) => named(was, name).length === 0 && !BUILD_INPUT.test(name);
  const guarded = [...parts, ...(isJustfile(path) ? JUST_SETTINGS : MAKE_SETTINGS)].filter(
    (name) => !onlyNew || isNew(name),
  );
  const wasPhony = phonyIn(was);
  const staysPhony = (phony: Set<string>) => parts.every((name) => !wasPhony.has(name) || phony.has(name));

  const changedIn = (now: Definition[]) =>
    guarded.filter((name) => {
      const [old, current] = [named(was, name), named(now, name)];
      const meaning = (all: Definition[]) => all.map((each) => each.meaning).join('\n');
      return (old.length === 0) !== (current.length === 0) || !onlyGainedInputs(meaning(old), meaning(current));
    });
  const frameHolds = (now: Definition[]) =>
    staysPhony(phonyIn(now)) &&
    includesOf(was).every((file) => includesOf(now).includes(file)) &&
    (!parts.includes(DEFAULT_GOAL) || named(was, DEFAULT_GOAL).length > 0 || firstTarget(was) === firstTarget(now));

  const now = parse(after);
  const changed = changedIn(now);
  if (changed.length === 0 && frameHolds(now)) return undefined;

  const stands = (old: Definition, name: string) =>
    named(now, name).some(({ meaning }) => onlyGainedInputs(old.meaning, meaning));
  const grew = (name: string) =>
    named(now, name).length > named(was, name).length && named(was, name).every((old) => stands(old, name));
  const kind = frameHolds(now) && changed.every(grew) ? 'added' : 'changed';

  const oldLines = before.split('\n');
  const lines = after.split('\n').map((line) => [line]);
  const isChanged = ({ names }: Definition) => names.some((name) => changed.includes(name));
  const missing = new Set(was.filter(isChanged));
  const textOf = (original: Definition) => {
    missing.delete(original);
    return oldLines.slice(original.start, original.end);
  };
  for (const { names, start, end } of now.filter(isChanged)) {
    const original = [...missing].find((each) => each.names.some((name) => names.includes(name)));
    lines.fill([], start, end);
    if (original) lines[start] = textOf(original);
  }
  const kept = lines.flat().join('\n');
  const appended = [...missing].map((original) => `\n${textOf(original).join('\n')}\n`);
  const text = kept + appended.join('');

  // Splicing cannot undo everything, such as a condition put around a rule. Then the whole file goes back.
  const result = parse(text);
  const isWhole = changedIn(result).length === 0 && frameHolds(result);
  return { kind, restored: isWhole && (isSettings || contentOf(result) !== contentOf(was)) ? text : before };
}
