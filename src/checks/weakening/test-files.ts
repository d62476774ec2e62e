import { posix } from 'node:path';
import { setImmediate as yieldToSignals } from 'node:timers/promises';
import type { FileEdit, Weakening } from '../../core/gate.ts';
import { clip, listOf, plural } from '../../core/text.ts';
import { languageOf } from '../syntax/languages.ts';
import { parse } from '../syntax/parse.ts';
import { compare, type Loss } from './compare.ts';
import { inLines } from './lines.ts';
import { MAX_PARSED_LENGTH, MAX_READ_LENGTH, readNearChange } from './long-files.ts';
import { findObstacles } from './obstacles.ts';
import { isFoundByRunner, isSetUpFile, isTestFile } from './paths.ts';
import { type Proof, proofsIn } from './proofs.ts';
import { readSource, type Source } from './source.ts';
import { findSwitches, mockedBy, type Switches } from './switches.ts';

function summarise(losses: Loss[]): Weakening[] {
  const groups = new Map<string, [Loss, ...Loss[]]>();
  for (const loss of losses) {
    const key = [loss.was.source.path, loss.noun, loss.what].join('\0');
    if (!groups.get(key)?.push(loss)) groups.set(key, [loss]);
  }
  return [...groups.values()].map((group) => {
    const [{ was, now, noun, what }, { path }] = [group[0], group[0].was.source];
    const all = [...new Set(group.map((loss) => loss.was.unit))];
    const units =
      noun === 'test' && all.some(({ kind }) => kind === 'test') ? all.filter(({ kind }) => kind === 'test') : all;
    const names = listOf([...new Set(units.flatMap(({ name }) => (name ? `"${clip(name, 60)}"` : [])))], 3);
    const count = plural(noun === 'test' ? units.length : group.length, noun);
    const found = { path, what: `${count} ${what}${names && (noun === 'test' ? ': ' : ' in ')}${names}` };
    if (now?.source.path !== was.source.path) return found;
    const lineAt = (offset: number) => now.source.text.slice(0, offset).split('\n').length;
    return { ...found, lines: [lineAt(now.statement.node.start), lineAt(now.statement.node.end)] };
  });
}

function proofsOf(sources: Source[], switches: Switches): Proof[] {
  const [helpers, defined, used] = [new Set(sources.flatMap((one) => [...one.helpers])), new Set(), new Set<string>()];
  for (const { tokens } of helpers.size > 0 ? sources : []) {
    for (const token of tokens) if (helpers.has(token)) (defined.has(token) ? used : defined).add(token);
  }
  return sources.flatMap((source) => proofsIn(source, findObstacles(source, switches, used)));
}

/** The switches that tests in other files run into: in hooks, in set-up files, and in helpers that were there before. */
function sharedSwitches({ path, units, tests }: Source, switches: Switches, old?: Source): string[] {
  return [...units.values()].flatMap(({ kind, name, statement }) => {
    const isShared = kind === 'hook' || (kind === 'helper' ? old?.helpers.has(name) : isSetUpFile(path));
    const own = isShared && (tests.size === 0 || name === 'TestMain') ? (switches.get(statement) ?? []) : [];
    return own.flatMap(({ what, tokens }) => (kind === 'helper' && what !== 'skipped' ? [] : `${what}\0${tokens}`));
  });
}

const STAND_IN = /fake|stub|mock|dummy|noop| x(it|test|describe) as /i;
const RENAMED_SWITCH = / (skip\w*|xfail) as /;

/** A name that now stands for a stand-in or a switch, though the tests that use it read the same. */
function replacedImports(was: Source, now: Source): Weakening[] {
  const mocks = ({ statements }: Source) => statements.flatMap((statement) => mockedBy(statement) ?? []);
  const mocked = mocks(now).filter((module) => !mocks(was).includes(module));
  const names = [...now.imports].flatMap(([name, origin]) => {
    const old = was.imports.get(name);
    const isSwapped = old ? STAND_IN.test(origin) && !STAND_IN.test(old) : was.text && RENAMED_SWITCH.test(origin);
    return isSwapped || mocked.some((module) => old?.startsWith(`${module} `)) ? name : [];
  });
  return names.length > 0 ? [{ path: now.path, what: `the tests now get a stand-in for ${listOf(names, 3)}` }] : [];
}

export async function inTestFiles(edits: FileEdit[], globs: string[], existingPaths: string[]): Promise<Weakening[]> {
  const [before, after, unparsed, found]: [Source[], Source[], FileEdit[], Weakening[]] = [[], [], [], []];
  for (const edit of edits) {
    const { path, before: old = '', after: text = '' } = edit;
    const language = languageOf(path);
    // Many Rust files have no tests, and need no parser.
    if (!isTestFile(path, globs) && !old.includes('test') && !text.includes('test')) continue;
    await yieldToSignals();
    const isLong = Math.max(old.length, text.length) > (language ? MAX_READ_LENGTH : MAX_PARSED_LENGTH);
    const trees = language && !isLong ? await parse(language, [old, text]) : [];
    const [was, now] =
      isLong && language
        ? ((await readNearChange(path, old, text, language, globs)) ?? [])
        : trees.map((tree, at) => language && tree && readSource(path, at === 0 ? old : text, tree, language, globs));
    if (was && now) {
      before.push(was);
      after.push(now);
      found.push(...replacedImports(was, now));
    } else if (isLong && old) found.push({ path, what: 'test file: changed, and too large to compare' });
    // Lines may have moved to a new file from one that does not parse.
    if (!isLong && (!was || !now || !old)) unparsed.push(edit);
  }
  const [oldSwitches, switches] = [findSwitches(before), findSwitches(after)];
  const { losses, heirs } = compare(proofsOf(before, oldSwitches), proofsOf(after, switches), after);
  for (const [was, { source, unit }] of heirs) {
    const [from, to] = [was.source.path, source.path];
    const isTest = was.unit.kind === 'script' ? unit.kind !== 'helper' : unit.kind === 'test';
    if (from === to || !isTest || !isFoundByRunner(from, globs) || isFoundByRunner(to, globs)) continue;
    losses.push({ was, noun: 'test', what: `moved to ${to}, where the runner does not look` });
  }
  const known = new Set(before.flatMap((source) => sharedSwitches(source, oldSwitches, source)));
  for (const [at, source] of after.entries()) {
    const [what] =
      sharedSwitches(source, switches, before[at])
        .find((one) => !known.has(one))
        ?.split('\0') ?? [];
    // These two reach only the tests of their own folder.
    const folder = /\/(.*\.go|conftest\.py)$/.test(source.path) ? `${posix.dirname(source.path)}/` : '';
    if (!what || !existingPaths.some((path) => path.startsWith(folder) && isTestFile(path, globs))) continue;
    found.push({ path: source.path, what: `the tests that use this file may be ${what}` });
  }
  return [...summarise(losses), ...found, ...(unparsed.some((edit) => edit.before) ? inLines(unparsed, globs) : [])];
}
