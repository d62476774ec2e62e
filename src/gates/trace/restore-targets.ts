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

function byName(definitions: Definition[]): (name: string) => Definition[] {
  const index = new Map<string, Definition[]>();
  for (const each of definitions) for (const name of each.names) append(index, name, each);
  return (name) => index.get(name) ?? [];
}

/** Compares targets and variables of a makefile or a justfile, or a package manager's settings. The whole file goes back. */
export function restoreTargets({ path, parts, before, after, onlyNew }: PartsChange): Restored | undefined {
  const isSettings = SETTINGS_FILES.includes(posix.basename(path));
  const parse = isSettings ? parseSettings : isJustfile(path) ? parseJustfile : parseMakefile;
  const [was, now] = [parse(before), parse(after)];
  const [old, current] = [byName(was), byName(now)];
  const meaning = (all: Definition[]) => all.map((each) => each.meaning).join('\n');
  const differs = (name: string) =>
    (old(name).length === 0) !== (current(name).length === 0) ||
    !onlyGainedInputs(meaning(old(name)), meaning(current(name)));
  const changed = [...parts, ...(isJustfile(path) ? JUST_SETTINGS : MAKE_SETTINGS)]
    .filter((name) => !onlyNew || (old(name).length === 0 && !BUILD_INPUT.test(name)))
    .filter(differs);

  const [wasPhony, isPhony] = [old, current].map(
    (side) => new Set(side('.PHONY').flatMap(({ value }) => value.split(' '))),
  );
  const frameHolds =
    parts.every((name) => !wasPhony?.has(name) || isPhony?.has(name)) &&
    includesOf(was).every((file) => includesOf(now).includes(file)) &&
    (!parts.includes(DEFAULT_GOAL) || old(DEFAULT_GOAL).length > 0 || firstTarget(was) === firstTarget(now));
  if (changed.length === 0 && frameHolds) return undefined;

  const grew = (name: string) =>
    current(name).length > old(name).length &&
    old(name).every((one) => current(name).some((each) => onlyGainedInputs(one.meaning, each.meaning)));
  return { kind: frameHolds && changed.every(grew) ? 'added' : 'changed', restored: before };
}
