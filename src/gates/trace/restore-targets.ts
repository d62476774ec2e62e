import type { Definition } from './definitions.ts';
import { JUST_SETTINGS, parseJustfile } from './just.ts';
import { DEFAULT_GOAL, firstTarget, includesOf, MAKE_SETTINGS, parseMakefile } from './make.ts';
import type { PartsChange } from './restore.ts';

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

const named = (definitions: Definition[], name: string) => definitions.filter(({ names }) => names.includes(name));

const contentOf = (definitions: Definition[]) =>
  definitions
    .map(({ names, meaning }) => `${names} ${meaning}`)
    .sort()
    .join('\0');

const isPhony = (definitions: Definition[], name: string) =>
  named(definitions, '.PHONY').some(({ value }) => value.split(' ').includes(name));

/** Puts back targets and variables of a makefile, or recipes and variables of a justfile. */
export function restoreTargets({ path, parts, before, after }: PartsChange): string | undefined {
  const isJust = /justfile$|\.just$/i.test(path);
  const parse = isJust ? parseJustfile : parseMakefile;
  const guarded = [...parts, ...(isJust ? JUST_SETTINGS : MAKE_SETTINGS)];
  const was = parse(before);

  const changedIn = (now: Definition[]) =>
    guarded.filter((name) => {
      const [old, current] = [named(was, name), named(now, name)];
      const meaning = (all: Definition[]) => all.map((each) => each.meaning).join('\n');
      return (old.length === 0) !== (current.length === 0) || !onlyGainedInputs(meaning(old), meaning(current));
    });
  const frameHolds = (now: Definition[]) =>
    parts.every((name) => !isPhony(was, name) || isPhony(now, name)) &&
    includesOf(was).every((file) => includesOf(now).includes(file)) &&
    (!parts.includes(DEFAULT_GOAL) || named(was, DEFAULT_GOAL).length > 0 || firstTarget(was) === firstTarget(now));

  const now = parse(after);
  const changed = changedIn(now);
  if (changed.length === 0 && frameHolds(now)) return undefined;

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
  return isWhole && contentOf(result) !== contentOf(was) ? text : before;
}
