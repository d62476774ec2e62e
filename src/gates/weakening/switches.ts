import type { Language } from './languages.ts';
import { contains, matches, type Named, type Source, startOfLine } from './source.ts';

interface Layout<Test extends Named> {
  source: Source;
  tests: Test[];
  suites: Named[];
  helpers: Named[];
}

const RUNS_FOR_ALL = /\b(set_?up\w*|TestMain|autouse)\b/i;
const ALIAS = /^\s*(?:(?:export|const|let|var) +)*(?!pytestmark|__test__)(\w+) *=/;

/** The tests that a switch at `at` applies to. One in a helper, or given a name, applies wherever that is used. */
function inScopeOf<Test extends Named>(at: number, layout: Layout<Test>, followed = new Set<string>()): Test[] {
  const { source, tests, suites, helpers } = layout;
  const test = tests.findLast((each) => contains(each, at));
  if (test) return [test];
  const helper = helpers.findLast((each) => contains(each, at));
  const runsForAll = helper && RUNS_FOR_ALL.test(source.code.slice(helper.start, at));
  const line = startOfLine(source, at);
  const name = runsForAll ? undefined : (helper?.name ?? ALIAS.exec(source.code.slice(line, at))?.[1]);
  if (!name) {
    const suite = suites.findLast((each) => contains(each, at));
    return tests.filter(({ start }) => !suite || contains(suite, start));
  }
  if (followed.has(name)) return [];
  followed.add(name);
  const isImport = (use: number) => /^\s*(import|export|from)\b/.test(source.code.slice(startOfLine(source, use), use));
  const uses = matches(source.code, new RegExp(`(?<![\\w.])${name}\\b(?! *=[^=])`)).filter(
    ({ index }) => !isImport(index),
  );
  return [...new Set(uses.flatMap(({ index }) => inScopeOf(index, layout, followed)))];
}

/** The tests of the declaration that an attribute at `at` stands on. */
function underAttribute<Test extends Named>(at: number, { source, tests, suites }: Layout<Test>): Test[] {
  const owner = [...suites, ...tests].findLast((each) => contains(each, at));
  const isAhead = owner && !source.code.slice(owner.start, at).includes('{');
  return isAhead ? tests.filter(({ start }) => contains(owner, start)) : [];
}

const stemOf = (path: string) => /([^/.]*)[^/]*$/.exec(path)?.[1];

/** Each switch in a file, with the tests that it holds back. */
export function switchesOf<Test extends Named>(
  path: string,
  layout: Layout<Test>,
  language: Language,
): { what: string; tests: Test[] }[] {
  const { source, tests } = layout;
  const found = language.switches.flatMap(({ what, pattern, reach }) =>
    matches(reach === 'comment' ? source.raw : source.code, pattern).map(({ 0: text, index }) => {
      if (reach === 'comment') return { what: `${what} (${text.trim()})`, tests };
      if (reach === 'test') return { what, tests: tests.filter((test) => contains(test, index)) };
      if (reach === 'attribute') return { what, tests: underAttribute(index, layout) };
      return { what, tests: reach === 'scope' ? inScopeOf(index, layout) : tests };
    }),
  );
  const mocksItsSubject = matches(source.text, language.mock).some(([, name = '']) => stemOf(name) === stemOf(path));
  return mocksItsSubject ? [...found, { what: 'given a mock of the module under test', tests }] : found;
}
