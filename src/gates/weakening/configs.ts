import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { FileEdit, Weakening } from '../../core/gate.ts';
import { hasTestName, isSample } from '../test-paths.ts';
import * as rules from './config-rules.ts';
import { type Setting, settingsOf } from './settings.ts';

type Located = Setting & { path: string };

const configOf = (path: string) => rules.RUNNER_CONFIGS.find(({ files }) => files.test(posix.basename(path)));

export const isRunnerConfig = (path: string): boolean =>
  !isSample(path) && (configOf(path) !== undefined || posix.basename(path) === '.rspec');

/** Options and hooks, as settings of their own. */
function derivedSettings(path: string, text: string, settings: Setting[]): Setting[] {
  const setting = (key: string, value: string) => ({ key, context: '', value, items: [value] });
  const addopts = settings.filter(({ key }) => key === 'addopts');
  const options = path.endsWith('.rspec')
    ? text
    : addopts.map(({ value, items }) => (/^["'[]/.test(value) ? items.join(' ') : value)).join(' ');
  const hooks = path.endsWith('conftest.py') ? text.replace(/#.*/g, '').match(rules.HOOKS) : undefined;
  return [
    ...[...(options.match(rules.FILTER_OPTIONS) ?? []), ...(hooks ?? [])].map((found) => setting('option', found)),
    ...[...options.matchAll(/--cov-fail-under[= ](\S+)/g)].map(([, minimum = '']) => setting('fail_under', minimum)),
  ];
}

function read(path: string, text: string | undefined): Located[] {
  if (text === undefined) return [];
  const part = configOf(path)?.context;
  const all = settingsOf(path, text).filter(({ key, context }) => {
    if (path.endsWith('conftest.py')) return key.startsWith('collect_ignore');
    const elsewhere = /\b(deps|optimizeDeps|resolve|server|build|typecheck|webServer|use|benchmark|globals|env)\b/.test(
      context,
    );
    return !elsewhere && (!part || part.test(`${context} ${key}`.trim()));
  });
  return [...all, ...derivedSettings(path, text, all)].map((setting) => ({ ...setting, path }));
}

const isCoverage = ({ path, context, key }: Located) =>
  /coverage|nyc|c8/i.test(`${posix.basename(path)} ${context} ${key}`);
const isMemberList = ({ key }: Setting) => /^(workspaces|packages|members|projects)$/.test(key);

/** Whether a config's pattern, which may be a glob, a folder or a regular expression, takes in a path. */
function covers(pattern: string, path: string, key: string): boolean {
  const glob = pattern.replace(/^(<rootDir>|\.)(\/|$)/, '').replace(/\/$/, '');
  if (glob === '' || glob === path) return true;
  try {
    if (/Patterns$|Regex$/.test(key)) return new RegExp(glob.replaceAll('\\\\', '\\')).test(`/${path}`);
    return picomatch.isMatch(
      path,
      [glob, `${glob}/**`, ...(glob.includes('/') ? [] : [`**/${glob}`, `**/${glob}/**`])],
      { dot: true },
    );
  } catch {
    return false;
  }
}

interface Change {
  before: Located[];
  after: Located[];
  /** The existing tests under the config's folder, from that folder. */
  tests?: string[];
}

type Finding = [setting: Located, what: string];

function newExclusions({ before, after, tests }: Change): Finding[] {
  const exclusions = (settings: Located[]) =>
    settings.flatMap((setting) => {
      const negated = rules.INCLUDES.test(setting.key) ? setting.items.filter((item) => item.startsWith('!')) : [];
      const items = rules.EXCLUDES.test(setting.key) ? setting.items : negated.map((item) => item.slice(1));
      return items.map((item) => ({ setting, item }));
    });
  const old = exclusions(before).map(({ item }) => item);
  const hadMinimum = before.some(({ key }) => rules.THRESHOLDS.test(key));
  const matters = (setting: Located, item: string) => {
    if (isCoverage(setting)) return hadMinimum && !rules.NEVER_TESTS.test(item) && !/test|spec/.test(item);
    const isPattern = !/^[A-Za-z_]\w*$/.test(item) || /['"]/.test(setting.value) || !/\.[cm]?[jt]s$/.test(setting.path);
    return tests && isPattern ? tests.some((test) => covers(item, test, setting.key)) : !rules.NEVER_TESTS.test(item);
  };
  return exclusions(after)
    .filter(({ setting, item }) => !old.includes(item) && matters(setting, item))
    .map(({ setting, item }) => [
      setting,
      `${isCoverage(setting) ? 'coverage' : 'the test runner'} now leaves out ${item}`,
    ]);
}

/** Not a list of objects, nor one that a script works out. */
const isPlainList = ({ path, value }: Located) =>
  !/\{\s|^\[?\s*\{/.test(value) && !(/\.[cm]?[jt]s$/.test(path) && /^\[?\s*[\w.]/.test(value));

function lostInclusions({ before, after, tests }: Change): Finding[] {
  const lists = (settings: Located[]) =>
    settings.filter((setting) => rules.INCLUDES.test(setting.key) && !isCoverage(setting) && isPlainList(setting));
  return [...new Set(lists(after).map(({ key }) => key))].flatMap((key): Finding[] => {
    const [was = [], now = []] = [before, after].map((side) => lists(side).filter((setting) => setting.key === key));
    const [old = [], items = []] = [was, now].map((side) =>
      side.flatMap((setting) => setting.items.filter((item) => item[0] !== '!')),
    );
    const [setting] = now;
    if (!setting || (was.length === 0 && isMemberList(setting))) return [];
    const takesIn = (patterns: string[], path: string) => patterns.some((pattern) => covers(pattern, path, key));
    if (tests && !/members/.test(key)) {
      const isPython = /testpaths|python/.test(key);
      const own = tests.filter((test) => (isPython ? test.endsWith('.py') : /\.[cm]?[jt]sx?$/.test(test)));
      // A browser runner that is being set up was never the one to run the unit tests.
      const ranBefore = (test: string) =>
        was.length > 0 ? takesIn(old, test) : !/playwright|cypress/.test(setting.path);
      const dropped = own.find((test) => ranBefore(test) && !takesIn(items, test));
      return dropped ? [[setting, `${key} no longer takes in ${dropped}`]] : [];
    }
    if (was.length === 0) {
      const isBroad = items.some((item) => rules.EVERYWHERE.test(item)) || /playwright|cypress/.test(setting.path);
      return isBroad ? [] : [[setting, `${key} now takes in only ${items.join(', ') || 'nothing'}`]];
    }
    const example = (pattern: string) =>
      pattern
        .replace(/^(\.|<rootDir>)\//, '')
        .replace(/\{([^,}]*)[^}]*\}/g, '$1')
        .replaceAll('**', 'x/y')
        .replaceAll('*', 'x');
    const dropped = old.filter((item) => !items.includes(item) && !takesIn(items, example(item)));
    return dropped.map((item) => [setting, `${key} no longer takes in ${item}`]);
  });
}

function loweredThresholds({ before, after }: Change): Finding[] {
  const minimums = (settings: Located[]) =>
    settings.filter(({ key, value }) => rules.THRESHOLDS.test(key) && /^[\d.]+$/.test(value));
  const left = minimums(after);
  return minimums(before).flatMap((was): Finding[] => {
    const at = left.findIndex(({ key }) => key === was.key);
    const [now] = at < 0 ? [] : left.splice(at, 1);
    if (Number(now?.value ?? 0) >= Number(was.value)) return [];
    return [
      [
        now ?? was,
        `the coverage minimum "${was.key}" ${now ? `fell from ${was.value} to ${now.value}` : 'was removed'}`,
      ],
    ];
  });
}

function newFilters({ before, after, tests }: Change): Finding[] {
  const isFilter = ({ key, value }: Setting) =>
    key === 'option' || rules.FILTERS.some(([name, on]) => name.test(key) && on.test(value));
  const textOf = ({ key, items }: Setting) => `${key === 'option' ? '' : `${key}: `}${items.join(' ')}`;
  const old = before.filter(isFilter).map(textOf);
  const isHarmless = ({ key, value }: Setting) =>
    tests?.length === 0 && (key === 'passWithNoTests' || !/^(false|true)/.test(value));
  return after
    .filter((setting) => isFilter(setting) && !old.includes(textOf(setting)) && !isHarmless(setting))
    .map((setting) => [setting, `the test runner is now given ${textOf(setting)}`]);
}

/** How a change to runners' configs makes them run less. Settings may move between the files of one folder. */
export function findNarrowings(edits: FileEdit[], existingPaths: string[] | undefined): Weakening[] {
  const configs = edits.filter(({ path }) => isRunnerConfig(path));
  const allTests = existingPaths?.filter(
    (path) => (hasTestName(path) || /(^|\/)(__tests__|test)\/.*\.[cm]?[jt]sx?$/.test(path)) && !isSample(path),
  );
  const narrowings = [...new Set(configs.map(({ path }) => posix.dirname(path)))].flatMap((folder) => {
    const here = configs.filter(({ path }) => posix.dirname(path) === folder);
    const change = {
      before: here.flatMap(({ path, before }) => read(path, before)),
      after: here.flatMap(({ path, after }) => read(path, after)),
      tests: allTests?.map((path) => posix.relative(folder, path)).filter((path) => !path.startsWith('../')),
    };
    return [newExclusions, lostInclusions, loweredThresholds, newFilters].flatMap((find) => find(change));
  });
  return narrowings.map(([{ path }, what]) => ({ path, what }));
}
