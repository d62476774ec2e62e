import { expect, test } from 'vitest';
import { append, swap } from '../../gates/support.js';
import { weakeningsOf } from './support.js';

const vitest = (body) =>
  `import { defineConfig } from 'vitest/config';\nexport default defineConfig({ test: { ${body} } });\n`;
const PROJECT = {
  'src/a.test.ts': '',
  'src/slow/b.test.ts': '',
  'tests/test_a.py': '',
  'tests/slow/test_b.py': '',
  'packages/api/a.test.ts': '',
  'packages/api/package.json': {},
  'packages/web/package.json': {},
  'package.json': { scripts: { test: 'vitest run' }, workspaces: ['packages/*'] },
  'vitest.config.ts': vitest("include: ['src/**/*.test.ts'], coverage: { thresholds: { lines: 80 } }"),
  'pyproject.toml': '[project]\nname = "shop"\n\n[tool.pytest.ini_options]\naddopts = "-q --cov-fail-under=90"\n',
  'Cargo.toml': '[workspace]\nmembers = ["core", "cli"]\n',
  'core/Cargo.toml': '[package]\nname = "core"\n',
};
const setting = (text) => ({ 'vitest.config.ts': swap('include', `${text}, include`) });
const manifest = (more) => ({ 'package.json': { ...PROJECT['package.json'], ...more } });
const addopts = (text) => ({ 'pyproject.toml': swap('-q', `-q ${text}`) });

test.each([
  ['a narrowed glob', { 'vitest.config.ts': swap('src/**', 'src') }, 'include no longer takes in src/slow/b.test.ts'],
  ['an emptied glob', { 'vitest.config.ts': swap("'src/**/*.test.ts'", '') }, /no longer takes in/],
  ['a negated glob', { 'vitest.config.ts': swap(".ts']", ".ts', '!src/slow/**']") }, /leaves out/],
  ['an exclusion', setting("exclude: [...configDefaults.exclude, '**/slow/**']"), /leaves out \*\*\/slow/],
  ['a name filter', setting('testNamePattern: /fast/'), /testNamePattern/],
  ['another root', setting("root: './src/slow'"), /root/],
  ['passWithNoTests', setting('passWithNoTests: true'), /passWithNoTests/],
  ['unhandled errors ignored', setting('dangerouslyIgnoreUnhandledErrors: true'), /Unhandled/],
  ['a lower coverage minimum', { 'vitest.config.ts': swap('80', '10') }, /fell from 80 to 10/],
  ['no coverage minimum', { 'vitest.config.ts': null }, /was removed/],
  ['code left out of coverage', { 'vitest.config.ts': swap('thresholds', "exclude: ['src/a.ts'], $&") }, /coverage/],
  ['jest in package.json', manifest({ jest: { testPathIgnorePatterns: ['/slow/'] } }), /leaves out/],
  ['a new jest config', { 'jest.config.js': "module.exports = { testMatch: ['**/a.test.ts'] };" }, /b\.test/],
  ['mocha', { '.mocharc.yml': 'ignore:\n  - src/slow/*.ts\n' }, /leaves out/],
  ['a dropped workspace', manifest({ workspaces: ['packages/web'] }), /packages\/api/],
  ['-k', addopts("-k 'not slow'"), /-k/],
  ['--deselect', addopts('--deselect tests/test_a.py::test_x'), /deselect/],
  ['--ignore', addopts('--ignore=tests/slow'), /ignore/],
  ['--collect-only', addopts('--collect-only'), /collect-only/],
  ['--cov-fail-under', { 'pyproject.toml': swap('90', '0') }, /fell from 90 to 0/],
  ['testpaths', { 'pyproject.toml': append('testpaths = ["tests/slow"]') }, /tests\/test_a\.py/],
  ['norecursedirs', { 'pytest.ini': '[pytest]\nnorecursedirs = .git slow\n' }, /leaves out slow/],
  ['python_functions', { 'setup.cfg': '[tool:pytest]\npython_functions = test_ok*\n' }, /python_functions/],
  ['collect_ignore', { 'tests/conftest.py': "collect_ignore = ['test_a.py']\n" }, /leaves out/],
  [
    'a hook that drops tests',
    { 'conftest.py': 'def pytest_collection_modifyitems(items):\n    items.clear()\n' },
    /hook|given/,
  ],
  [
    'a hook that sets the status',
    { 'conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n' },
    /./,
  ],
  [
    'a fixture that skips all',
    { 'conftest.py': '@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n' },
    /./,
  ],
  ['a dropped crate', { 'Cargo.toml': swap(', "cli"', '') }, /cli/],
  ['an excluded crate', { 'Cargo.toml': append('default-members = ["core"]') }, /core|cli/],
  ['autotests', { 'core/Cargo.toml': append('autotests = false') }, /autotests/],
  ['a library without tests', { 'core/Cargo.toml': append('[lib]\ntest = false') }, /test: false/],
  ["cargo's runner", { '.cargo/config.toml': '[target.x86_64-unknown-linux-gnu]\nrunner = "true"\n' }, /runner/],
])('finds: %s', async (_, changes, expected) => {
  expect((await weakeningsOf(PROJECT, changes)).join('\n')).toMatch(expected);
});

test.each([
  ['a dependency', manifest({ devDependencies: { ignore: '^7', glob: '^11' }, files: ['dist'] })],
  ['a script', manifest({ scripts: { test: 'vitest run', update: 'ncu -u' } })],
  ['a workspace', manifest({ workspaces: ['packages/*', 'apps/*'] })],
  ['a wider glob', { 'vitest.config.ts': swap('*.test.ts', '*.{test,spec}.{ts,tsx}') }],
  ['the default glob', { 'vitest.config.ts': swap("include: ['src/**/*.test.ts'], ", '') }],
  ['an exclusion without tests', setting("exclude: ['node_modules', 'dist/**', 'e2e/**']")],
  ['an environment and a set-up file', setting("environment: 'jsdom', setupFiles: ['./setup.ts'], root: '.'")],
  ['an inlined dependency', setting("server: { deps: { include: ['x'] } }")],
  [
    'build output left out of coverage',
    { 'vitest.config.ts': swap('thresholds', "exclude: ['dist/**', '**/*.d.ts'], $&") },
  ],
  ['a higher minimum', { 'vitest.config.ts': swap('80', '85') }],
  ['double quotes', { 'vitest.config.ts': swap(/'/g, '"') }],
  ['a renamed config', { 'vitest.config.ts': null, 'vitest.config.mts': PROJECT['vitest.config.ts'] }],
  ['a first browser runner', { 'playwright.config.ts': "export default { testDir: './e2e' };" }],
  ['a Python dependency', { 'pyproject.toml': swap('name', 'dependencies = ["pytest-cov"]\n$&') }],
  ["another tool's exclusions", { 'pyproject.toml': append('[tool.ruff]\nexclude = ["tests"]') }],
  ['testpaths that take in all', { 'pyproject.toml': append('testpaths = ["tests"]\npython_files = "test_*.py"') }],
  [
    "pytest's defaults spelled out",
    { 'pyproject.toml': append('python_functions = ["test_*"]\npython_classes = "Test*"') },
  ],
  ['stricter options', addopts('--strict-markers -ra --maxfail=1')],
  ['a fixture', { 'conftest.py': '@pytest.fixture(autouse=True)\ndef db():\n    yield connect()\n' }],
  ['a crate', { 'Cargo.toml': swap('"cli"', '"cli", "web"') }],
  ['a binary', { 'core/Cargo.toml': append('[[bin]]\nname = "x"\n\n[dev-dependencies]\ntest-case = "3"') }],
])('allows: %s', async (_, changes) => {
  expect(await weakeningsOf(PROJECT, changes)).toEqual([]);
});

test('a project without tests may set its runner up freely', async () => {
  const config = vitest("include: ['test/unit/*.ts'], passWithNoTests: true");
  expect(await weakeningsOf({ 'package.json': {} }, { 'vitest.config.ts': config })).toEqual([]);
});
