import { posix } from 'node:path';
import type { FileEdit, Weakening } from '../../core/gate.ts';
import { isSample, looksGenerated } from '../../core/generated.ts';
import { hasTestName } from '../../gates/test-paths.ts';
import { matches } from '../../sys/globs.ts';
import * as rules from './config-rules.ts';
import { type Setting, settingsOf } from './settings.ts';

/** The settings of one folder before and after, and the existing tests under it, from that folder. */
type Rule = (before: Setting[], after: Setting[], tests: string[]) => Weakening[];

const OTHER_TOOLS = /\b(deps|optimizeDeps|resolve|server|build|typecheck|webServer|use|benchmark|globals|env) /;

async function read(path: string, text?: string): Promise<Setting[] | undefined> {
  const part = rules.configOf(path)?.context;
  return (text === undefined ? [] : await settingsOf(path, text))?.flatMap((setting) => {
    if (OTHER_TOOLS.test(setting.keys) || part?.test(setting.keys) === false) return [];
    if (setting.key !== 'addopts') return setting;
    const options = setting.items.join(' ');
    const minimum = { ...setting, key: 'fail_under', items: /--cov-fail-under[= ](\S+)/.exec(options)?.slice(1) ?? [] };
    const filters = options.match(rules.FILTER_OPTIONS) ?? [];
    return [minimum, ...filters.map((one) => ({ ...setting, key: 'option', items: [one] }))];
  });
}

const isCoverage = ({ path, keys }: Setting) => /coverage|nyc|c8/i.test(`${posix.basename(path)} ${keys}`);
const isMinimum = ({ key, items }: Setting) => rules.THRESHOLDS.test(key) && Number(items[0]) > 0;

/** Whether a config's pattern, which may be a glob, a folder or a regular expression, takes in a path. */
function covers(pattern: string, path: string, key: string): boolean {
  const glob = pattern.replace(/^(<rootDir>|\.)(\/|$)/, '');
  if (glob === '' || glob === path) return true;
  try {
    return /Patterns$|Regex$/.test(key)
      ? RegExp(glob.replaceAll('\\\\', '\\')).test(`/${path}`)
      : matches(path, [glob]);
  } catch {
    return false;
  }
}

function excludedBy({ key, items }: Setting): string[] {
  if (rules.EXCLUDES.test(key)) return items;
  return rules.INCLUDES.test(key) ? items.flatMap((item) => (item.startsWith('!') ? item.slice(1) : [])) : [];
}

/** Coverage loses nothing by leaving out tests, configs, hidden folders and what is generated. */
const isNeverSource = (pattern: string) =>
  /test|spec|fixtures|\.config\.|\.egg|(^|\/)(\.[\w-]+|\.?\{[^}]*\})(\/\**)*$/.test(pattern) ||
  looksGenerated(pattern) ||
  looksGenerated(`${pattern}/`);

const newExclusions: Rule = (before, after, tests) => {
  const old = new Set(before.flatMap(excludedBy));
  return after.flatMap((setting) => {
    const matters = isCoverage(setting)
      ? (item: string) => before.some(isMinimum) && !isNeverSource(item)
      : (item: string) => tests.some((test) => covers(item, test, setting.key));
    const items = excludedBy(setting).filter((item) => !old.has(item) && matters(item));
    const who = isCoverage(setting) ? 'coverage' : 'the test runner';
    return items.map((item) => ({ path: setting.path, what: `${who} now leaves out ${item}` }));
  });
};

const lostInclusions: Rule = (before, after, tests) => {
  const isList = (one: Setting) => rules.INCLUDES.test(one.key) && !isCoverage(one) && !one.isPartial;
  return [...new Map(after.filter(isList).map(({ key, path }) => [key, path]))].flatMap(([key, path]) => {
    const [old = [], now = []] = [before, after].map((side) =>
      side.flatMap((one) => (one.key === key && isList(one) ? one.items.filter((item) => item[0] !== '!') : [])),
    );
    // A first list of packages, or a browser runner that is being set up, never ran the existing tests.
    if (old.length === 0 && /^(workspaces|packages|members|projects) |playwright|cypress/.test(`${key} ${path}`))
      return [];
    const takesIn = (patterns: string[], test: string) => patterns.some((pattern) => covers(pattern, test, key));
    const own = tests.filter((test) => (/testpaths|python/.test(key) ? /\.py$/ : /\.[cm]?[jt]sx?$/).test(test));
    // A crate's tests may be in any of its files.
    const crates = before.flatMap((one) => (one.key.endsWith('members') ? one.items : []));
    const all = key.endsWith('members') ? crates.map((crate) => crate.replaceAll('*', 'x')) : own;
    const dropped = all.find((test) => (old.length === 0 || takesIn(old, test)) && !takesIn(now, test));
    return dropped ? { path, what: `${key} no longer takes in ${dropped}` } : [];
  });
};

const loweredMinimums: Rule = (before, after) => {
  const left = after.filter(({ key, items }) => rules.THRESHOLDS.test(key) && Number(items[0]) >= 0);
  return before.filter(isMinimum).flatMap(({ path, key, items: [was] }) => {
    const at = left.findIndex((one) => one.key === key);
    const now = at < 0 ? undefined : left.splice(at, 1)[0]?.items[0];
    const what = `the coverage minimum "${key}" ${now ? `fell from ${was} to ${now}` : 'was removed'}`;
    return Number(now) >= Number(was) ? [] : { path, what };
  });
};

const newFilters: Rule = (before, after, tests) => {
  const valueIn = ({ items, isPartial }: Setting) => items.join(' ') || (isPartial ? 'a computed value' : '');
  const isFilter = (one: Setting) => rules.FILTERS.some(([key, on]) => key.test(one.key) && on.test(valueIn(one)));
  const textOf = (one: Setting) => `${one.key === 'option' ? '' : `${one.key}: `}${valueIn(one)}`;
  const old = new Set(before.filter(isFilter).map(textOf));
  const isHarmless = (one: Setting) => tests.length === 0 && !/^runner|(?<!NoTests): (false|true)/.test(textOf(one));
  return after
    .filter((one) => isFilter(one) && !old.has(textOf(one)) && !isHarmless(one))
    .map((one) => ({ path: one.path, what: `the test runner is now given ${textOf(one)}` }));
};

/** How a change to runners' configs makes them run less. Settings may move between the files of one folder. */
export async function inConfigs(edits: FileEdit[], existingPaths: string[]): Promise<Weakening[]> {
  const isTest = (path: string) => hasTestName(path) || /(^|\/)(__tests__|test)\/.*\.[cm]?[jt]sx?$/.test(path);
  const allTests = existingPaths.filter((path) => isTest(path) && !isSample(path));
  const found: Weakening[] = [];
  for (const folder of new Set(edits.map(({ path }) => posix.dirname(path)))) {
    const [before, after]: [Setting[], Setting[]] = [[], []];
    for (const edit of edits.filter(({ path }) => posix.dirname(path) === folder)) {
      const [was = [], now] = [await read(edit.path, edit.before), await read(edit.path, edit.after)];
      for (const setting of was) before.push(setting);
      for (const setting of now ?? []) after.push(setting);
      if (!now) found.push({ path: edit.path, what: 'runner config: changed, and does not parse' });
    }
    const tests = allTests.map((path) => posix.relative(folder, path)).filter((path) => !path.startsWith('../'));
    for (const rule of [newExclusions, lostInclusions, loweredMinimums, newFilters])
      found.push(...rule(before, after, tests));
  }
  return found;
}
