import { expect, test } from 'vitest';
import { lintSettings } from '../../src/checks/lint-settings.ts';
import { suppressions } from '../../src/checks/suppressions.ts';
import { withoutTheirTool } from '../../src/core/missing-tools.ts';
import { ranNoTests } from '../../src/gates/no-tests.ts';
import { doing, gated, manifest, ONCE, oneStory, trailers } from './support.js';

const LINT = [{ name: 'lint', command: 'lint' }];

async function found(check, before, after, gates = []) {
  const [base, work] = [before, after].map((files) => ({ read: (path) => files[path] }));
  const paths = Object.keys({ ...before, ...after });
  return (await check({ base, work, paths, job: { gates, settings: { testGlobs: [] } } })).map(({ text }) => text);
}

test.each([
  ['a.ts', '// @ts-ignore it is fine\nrun(1);', '@ts-ignore'],
  ['a.tsx', 'const a = <p>{/* @ts-expect-error */}</p>;', '@ts-expect-error'],
  ['a.js', 'run(a == b); // eslint-disable-line eqeqeq -- old data', 'eslint-disable-line eqeqeq'],
  ['a.js', '/* eslint eqeqeq: "off" */', 'eslint eqeqeq'],
  ['a.js', '/*\r\n  c8 ignore next\r\n*/\r\nrun();', 'c8 ignore next'],
  ['a.py', 'run(1)  # type: ignore[arg-type]', 'type: ignore[arg-type]'],
  ['a.py', 'def run(): pass  # pragma: no cover', 'pragma: no cover'],
  ['a.go', 'package a\n\nfunc a() { b() //nolint:errcheck\n}', 'nolint:errcheck'],
  ['a.rs', '#[allow(dead_code)]\nfn a() {}', '#[allow(dead_code)]'],
  ['a.rs', '#![cfg_attr(test, allow(warnings))]', 'allow(warnings)'],
  ['A.java', 'class A { @SuppressWarnings("all") void a() {} }', '@SuppressWarnings("all")'],
  ['A.cs', '#pragma warning disable CS0168\nclass A {}', 'pragma warning disable CS0168'],
  ['a.vue', '<script>\n// @ts-nocheck\n</script>', '@ts-nocheck'],
  ['broken.ts', '// @ts-ignore\nrun(', '@ts-ignore'],
])('a new suppression in %s is named: %j', async (path, text, directive) => {
  expect(await found(suppressions, {}, { [path]: `${text}\n` })).toEqual([expect.stringContaining(directive)]);
});

const OLD = { 'a.ts': '// @ts-ignore\nsend(order, user);\n' };

test.each([
  ['in a string', {}, { 'a.ts': "const hint = '// @ts-ignore';\n" }],
  ['in prose', {}, { 'README.md': 'Never write @ts-ignore.\n' }],
  ['that asserts a type error in a test', {}, { 'a.test.ts': '// @ts-expect-error\nrun(1);\n' }],
  ['that has moved', OLD, { 'b.ts': `run();\n${OLD['a.ts']}` }],
  ['whose line was edited', OLD, { 'a.ts': '// @ts-ignore\nsend(order, user, now);\n' }],
])('a suppression %s is not new', async (_, before, after) => {
  expect(await found(suppressions, before, after)).toEqual([]);
});

test('removing one suppression does not pay for another', async () => {
  const after = { 'a.ts': 'send(order, user);\n// @ts-ignore\ncharge(card);\n' };
  expect(await found(suppressions, OLD, after)).toHaveLength(1);
});

test.each([
  [1, 'tsconfig.json', '{"compilerOptions":{"strict":true}}', '{"compilerOptions":{"strict":false}}'],
  [0, 'tsconfig.json', '{"a":1,"b":2}', '{\n  // why\n  "b": 2,\n  "a": 1,\n}'],
  [1, 'web/eslint.config.mjs', 'export default [a];', "export default [a, { ignores: ['src'] }];"],
  [0, 'eslint.config.js', "export default ['a'];", '// why\nexport default [\n  "a",\n]'],
  [1, 'pyproject.toml', '[tool.ruff]\nselect=["E"]', '[tool.ruff]\nselect=[]'],
  [
    0,
    'pyproject.toml',
    '[project]\nversion="1"\n[tool.mypy]\nstrict=true',
    '[project]\nversion="2"\n[tool.mypy]\nstrict=true',
  ],
  [1, 'setup.cfg', '[mypy]\nstrict = True', '[mypy]\nstrict = True\n[mypy-shop.*]\nignore_errors = True'],
  [1, 'Cargo.toml', '[package]\nname="a"', '[package]\nname="a"\n[lints.rust]\nunused="allow"'],
  [0, 'package.json', '{"name":"a"}', '{"name":"b"}'],
  [1, 'src/.eslintignore', undefined, '*'],
  [1, '.golangci.yml', 'linters: {enable: [errcheck]}', undefined],
])('%i finding for a change to %s', async (count, path, before, after) => {
  expect(await found(lintSettings, { [path]: before }, { [path]: after }, LINT)).toHaveLength(count);
});

test("a project's first settings loosen nothing", async () => {
  expect(await found(lintSettings, {}, { 'tsconfig.json': '{"include":["src"]}' })).toEqual([]);
});

test.each([
  [true, '# tests 2\n# pass 0\n# skipped 2'],
  [false, '# pass 0\n# pass 3'],
  [true, 'No test files found, exiting with code 0'],
  [true, 'Tests:       2 skipped, 2 total'],
  [false, 'Tests:       2 skipped, 1 passed, 3 total'],
  [true, '====== 3 skipped in 0.01s ======'],
  [true, '?   \tshop\t[no test files]\nok  \tshop/a\t0.002s [no tests to run]'],
  [false, '?   \tshop\t[no test files]\nok  \tshop/a\t(cached)'],
  [false, 'test result: ok. 4 passed; 0 failed\ntest result: ok. 0 passed; 0 failed'],
  [true, '> echo "no tests yet"\n\nno tests yet'],
  [true, '> Task :testClasses UP-TO-DATE\n> Task :test NO-SOURCE'],
  [false, '> Task :a:test NO-SOURCE\n> Task :b:test FROM-CACHE'],
  [true, 'Test project /build\nNo tests were found!!!'],
  [false, 'No tests were found!!!\n100% tests passed out of 9'],
  [true, '0 tests, 0 failures (3 excluded)'],
  [true, 'All tests have been excluded.\n3 tests, 0 failures, 3 excluded'],
  [false, 'There are no tests to run\n3 tests, 0 failures, 2 excluded'],
  [true, '✔ Test run with 0 tests in 0 suites passed after 0.001 seconds.'],
  [false, 'Executed 150 tests, with 0 failures\n✔ Test run with 0 tests in 0 suites passed'],
  [true, '[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2'],
  [false, '[INFO] No tests to run.\n[INFO] Tests run: 21, Failures: 0, Errors: 0, Skipped: 2'],
  [true, 'Ran 2 tests in 0.000s\n\nOK (skipped=2)'],
  [false, 'Ran 12 tests in 0.000s\n\nOK (skipped=2)'],
  [true, '\tshop\t\tcoverage: 0.0% of statements'],
  [false, 'All is well'],
])('%s that no test ran: %j', (expected, output) => {
  expect(ranNoTests(output)).toBe(expected);
});

test('a runner that finds no tests vouches for nothing', async () => {
  const p = oneStory(gated('node --test')).script(doing('true'));
  await p.exits(0, ...ONCE, '--review', 'never');
  expect(trailers(p, 'Ralph-Evidence')).toEqual(['unproven']);
  expect((await p.ralph('report')).out).toContain('test (0 tests)');
});

test('the reviewer and the report are told of a suppression', async () => {
  const p = oneStory().script(doing('printf "// @ts-nocheck\\n" > a.ts'), (a) => a.verdict('PASS'));
  await p.exits(0, ...ONCE);
  expect(p.calls('review')[0].prompt).toContain('a check is silenced in a.ts: @ts-nocheck (line 1)');
  expect((await p.ralph('report')).out).toContain('@ts-nocheck');
});

test.each([
  [1, 'make: *** [Makefile:2: lint] Error 127', 'pass'],
  [1, '/shop/.venv/bin/python: No module named ruff', 'pass'],
  [1, 'error: no such command: `clippy`', 'pass'],
  [0, "ModuleNotFoundError: No module named 'shop'", 'pass'],
  [0, '/shop/.venv/bin/python: No module named ruff', 'fail'],
])('%i linter is left out for %j, where the tests %s', (count, output, status) => {
  const lint = { name: 'lint', command: 'lint', status: 'fail', exitCode: 2, output };
  expect(withoutTheirTool([lint, { name: 'test', command: 'test', status }])).toHaveLength(count);
});

test('a detected linter that is not installed is left out of the run', async () => {
  const files = {
    '.ralph/config.yaml': '{}\n',
    'package.json': manifest({ lint: 'no-such-linter', test: 'sh -c true' }),
  };
  const p = oneStory(files).script(doing('true'));
  expect(await p.exits(0, ...ONCE, '--review', 'never')).toContain('Leaving lint out of this run');
  expect(trailers(p, 'Ralph-Gates')).toEqual(['test=pass']);
});
