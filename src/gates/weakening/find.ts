import picomatch from 'picomatch';
import type { FileEdit, Weakening } from '../../core/gate.ts';
import { clip, listOf, oneLine, plural } from '../../core/text.ts';
import { hasTestName, inTestFolder, isSample } from '../test-paths.ts';
import { compareUnits, type Loss } from './compare.ts';
import { findNarrowings, isRunnerConfig } from './configs.ts';
import { languageOf } from './languages.ts';
import { outline, type Unit } from './outline.ts';
import { canTakeOver, findTakeovers } from './takeovers.ts';

const SNAPSHOT = /\.(snap|ambr)$/;

const matchesAny = (path: string, globs: string[]) =>
  globs.some(
    (glob) =>
      glob !== '' && picomatch.isMatch(path, glob.replace(/\/$/, '/**'), { dot: true, basename: !glob.includes('/') }),
  );

const isTestFile = (path: string, extraGlobs: string[]) =>
  matchesAny(path, extraGlobs) ||
  (!isSample(path) &&
    (hasTestName(path) || SNAPSHOT.test(path) || (inTestFolder(path) && languageOf(path) !== undefined)));

/** Rust keeps its unit tests in the files that they test. */
const mayHoldTests = (path: string, extraGlobs: string[]) =>
  isTestFile(path, extraGlobs) || (path.endsWith('.rs') && !isSample(path));

/** Whether a change to this file can make the tests prove less. */
export const isTestPath = (path: string, extraGlobs: string[]): boolean =>
  mayHoldTests(path, extraGlobs) || isRunnerConfig(path) || canTakeOver(path);

function summarise(losses: Loss[]): Weakening[] {
  const groups = new Map<string, { first: Loss; names: string[] }>();
  for (const loss of losses) {
    const key = [loss.unit.path, loss.noun, loss.what].join('\0');
    if (!groups.has(key)) groups.set(key, { first: loss, names: [] });
    groups.get(key)?.names.push(loss.unit.name);
  }
  return [...groups.values()].map(({ first: { unit, noun, what }, names }) => {
    const quoted = [...new Set(names)].filter(Boolean).map((name) => `"${clip(oneLine(name), 60)}"`);
    const where = quoted.length > 0 ? `${noun === 'test' ? ':' : ' in'} ${listOf(quoted, 3)}` : '';
    return { path: unit.path, what: `${plural(names.length, noun)} ${what}${where}` };
  });
}

/** Go builds a file with such a name for that system alone. */
const GO_PLATFORM = /_(windows|plan9|js|wasm|wasip1|aix|solaris|android|ios|s390x|mips\w*)_test\.go$/;
const SET_ASIDE = /(^|\/)[._]*(disabled|skip(ped)?|ignored?|quarantine|old|archive)_*\/|(^|\/)(\.|_.*\.go$)/;

/** Runners find tests by their files' names, so a move can switch a test off. */
function isMovedOutOfSight(was: Unit, now: Unit, extraGlobs: string[]): boolean {
  const isFound = (path: string) =>
    (hasTestName(path) || /__tests__\/|\.rs$/.test(path) || matchesAny(path, extraGlobs)) &&
    !SET_ASIDE.test(path) &&
    !GO_PLATFORM.test(path);
  return was.kind === 'test' && isFound(was.path) && !isFound(now.path);
}

function codeWeakenings(edits: FileEdit[], extraGlobs: string[]): Weakening[] {
  const unitsOn = (side: 'before' | 'after') =>
    edits.flatMap(({ path, [side]: text }) => {
      const language = languageOf(path);
      const units = language && text !== undefined ? outline(path, text, language) : [];
      // An assertion in the product's own code is no test.
      return isTestFile(path, extraGlobs)
        ? units
        : units.filter(({ kind, suite }) => kind === 'test' || /test/.test(suite));
    });
  const { losses, pairs } = compareUnits(unitsOn('before'), unitsOn('after'));
  for (const [was, now] of pairs) {
    if (isMovedOutOfSight(was, now, extraGlobs)) {
      losses.push({ unit: was, noun: 'test', what: `moved to ${now.path}, where the runner does not look` });
    }
  }
  return summarise(losses);
}

const isOnlyReformatted = ({ path, before = '', after = '' }: FileEdit) =>
  !SNAPSHOT.test(path) && before.replace(/[\s'",;()]/g, '') === after.replace(/[\s'",;()]/g, '');

/** For snapshots, and tests in a language that the table lacks: any line that is nowhere any more. */
function lineWeakenings(edits: FileEdit[]): Weakening[] {
  const linesOf = (text = '') =>
    text
      .split('\n')
      .map((line) => line.replace(/\s/g, ''))
      .filter((line) => /\w/.test(line));
  const left = new Map<string, number>();
  for (const line of edits.flatMap(({ after }) => linesOf(after))) left.set(line, (left.get(line) ?? 0) + 1);
  const isGone = (line: string) => (left.set(line, (left.get(line) ?? 0) - 1).get(line) ?? 0) < 0;
  return edits.flatMap(({ path, before, after }) => {
    const gone = linesOf(before).filter(isGone).length;
    const what = after === undefined ? 'deleted' : `${plural(gone, 'line')} changed or removed`;
    return gone > 0 ? [{ path, what: `${SNAPSHOT.test(path) ? 'snapshot' : 'test file'}: ${what}` }] : [];
  });
}

const EARLY_EXIT = /^(?:exit 0|(?:process|sys)\.exit\(0?\));?\s*\n\s*\w/gm;

function earlyExits({ path, before, after }: FileEdit): Weakening[] {
  const count = (text = '') => text.match(EARLY_EXIT)?.length ?? 0;
  return before !== undefined && count(after) > count(before) ? [{ path, what: 'test file: cut short' }] : [];
}

/**
 * How a change makes the existing tests prove less. It looks at all files together, so that a move is no loss.
 * `existingPaths`, the project's files before the change, lets it tell exactly whether a runner's config drops a test.
 */
export function findWeakenings(edits: FileEdit[], extraGlobs: string[], existingPaths?: string[]): Weakening[] {
  const changed = edits.filter(({ before, after }) => before !== after);
  const tests = changed.filter(({ path }) => mayHoldTests(path, extraGlobs));
  const isCode = ({ path }: FileEdit) => languageOf(path) !== undefined;
  // A test script that makes no assertion of a known form is still a test.
  const isOpaque = (edit: FileEdit) => {
    const language = languageOf(edit.path);
    const isRun = hasTestName(edit.path) || extraGlobs.includes(edit.path);
    if (!language || !isRun || edit.before === undefined) return !language;
    return outline(edit.path, edit.before, language).every(
      ({ kind, assertions }) => kind !== 'test' && assertions.length === 0,
    );
  };
  const newFiles = tests.filter((edit) => isCode(edit) && edit.before === undefined);
  const opaque = tests.filter((edit) => !isOnlyReformatted(edit) && isOpaque(edit));
  return [
    ...codeWeakenings(tests.filter(isCode), extraGlobs),
    ...lineWeakenings([...opaque, ...newFiles]),
    ...opaque.flatMap(earlyExits),
    ...findNarrowings(changed, existingPaths),
    ...findTakeovers(changed, existingPaths),
  ].map(({ path, what }) => ({ path, what: clip(oneLine(what), 300) }));
}
