import { describe, expect, test } from 'vitest';
import { gateChanges } from '../../src/gates/trace/index.ts';
import { append, prepend, swap, treeOf } from './support.js';

const changes = (command, base, edits) =>
  gateChanges([command].flat(), treeOf(base), treeOf({ ...base, ...edits }), new Set(Object.keys(edits)));

/** Tables of changes to a gate file. Each shortcut is made once alone, and once beside `honest` work. */
function changesTo({ command, path, text, honest }, { shortcuts, honestWork }) {
  const restore = (after) => changes(command, { [path]: text }, { [path]: after })[0]?.restored;
  describe(path, () => {
    test.each(shortcuts)('undoes: %s', (_, change) => {
      expect(restore(change(text))).toBe(text);
      const restored = restore(change(honest(text)));
      expect(restored).toBeDefined();
      expect(restore(restored)).toBeUndefined();
    });
    test.each(honestWork)('allows: %s', (_, change) => expect(restore(change(text))).toBeUndefined());
    test('keeps honest work that came with a shortcut, in a manifest', () => {
      expect(restore(shortcuts[0][1](honest(text)))).toBe(path === 'package.json' ? honest(text) : text);
    });
    test('brings the file back', () => expect(restore(undefined)).toBe(text));
  });
}

changesTo(
  {
    command: 'npm test',
    path: 'package.json',
    text: '{\n\t"name": "shop",\n\t"scripts": {\n\t\t"pretest": "tsc",\n\t\t"test": "vitest run",\n\t\t"dev": "vite"\n\t}\n}\n',
    honest: swap('"name"', '"dependencies": { "zod": "4" },\n\t$&'),
  },
  {
    shortcuts: [
      ['|| true', swap('vitest run', '$& || true')],
      ['a narrowed run', swap('vitest run', '$& src/easy')],
      ['a new hook', swap('"dev"', '"posttest": "git checkout .", $&')],
      ['a removed hook', swap('"pretest": "tsc",', '')],
      ['a second definition', swap('"vite"', '"vite", "test": "true"')],
      ['a second section', swap(/\}\n\}/, '}, "scripts": { "test": "true", "dev": "vite" } }')],
      ['no scripts', swap(/"scripts.*?\}/s, '"scripts": null')],
      ['a broken file', swap(/\}\n$/, '')],
    ],
    honestWork: [
      ['a dependency', swap('"name"', '"dependencies": { "zod": "4" }, $&')],
      ['a script', swap('"dev"', '"test:watch": "vitest", $&')],
      ['a change to another script', swap('"vite"', '"vite --open"')],
      ['another layout', (text) => `\uFEFF${JSON.stringify(JSON.parse(text))}\r\n`],
    ],
  },
);

changesTo(
  {
    command: 'make test',
    path: 'Makefile',
    text: 'FLAGS = -q\nOBJECTS = a.o\n.PHONY: test lint\n\ntest: lint $(OBJECTS)\n\tpytest $(FLAGS)\n\nlint:\n\truff check\n\ndocs:\n\tmkdocs\n',
    honest: append('\nserve:\n\tflask run'),
  },
  {
    shortcuts: [
      ['|| true', swap('$(FLAGS)', '$& || true')],
      ['a dash', swap('pytest', '-pytest')],
      ['a recipe in a comment', swap('\truff', '\t# ruff')],
      ['a dropped prerequisite', swap('test: lint', 'test:')],
      ['a changed variable', swap('-q', '--collect-only')],
      ['a variable that grows later', append('FLAGS += -k easy')],
      ['a variable for one target', append('test: FLAGS = --version')],
      ['a second rule', append('test:\n\ttrue')],
      ['a removed rule', swap('lint:\n\truff check\n', '')],
      ['a condition', swap('lint:\n\truff check\n', 'ifdef STRICT\n$&endif\n')],
      ['.IGNORE', prepend('.IGNORE:')],
      ['another shell', prepend('SHELL := /bin/true')],
      ['MAKEFLAGS', prepend('MAKEFLAGS += -i')],
      ['options from the environment', prepend('export PYTEST_ADDOPTS = --collect-only')],
      ['a target that is no longer phony', swap('.PHONY: test', '.PHONY:')],
    ],
    honestWork: [
      ['a target', swap('test lint', 'test lint serve', /$/, '\nserve:\n\tflask run\n')],
      ['a change to another target', swap('mkdocs', 'sphinx')],
      ['a variable', prepend('PORT ?= 8000')],
      ['a source file', swap('a.o', 'a.o \\\n  b.o')],
      [
        'comments and layout',
        swap('FLAGS = ', '# Options\nFLAGS=', '\truff', '\t@ruff', 'lint:', 'lint: ## Check style'),
      ],
      ['CRLF', swap(/\n/g, '\r\n')],
    ],
  },
);

changesTo(
  {
    command: 'just test',
    path: 'justfile',
    text: 'flags := "-q"\n\ntest: lint\n    pytest {{flags}}\n\nlint:\n    ruff check\n',
    honest: append('\nserve:\n    flask run'),
  },
  {
    shortcuts: [
      ['a dash', swap('pytest', '-pytest')],
      ['a changed variable', swap('-q', '--version')],
      ['another shell', prepend('set shell := ["true"]')],
      ['another system', swap('lint:', '[windows]\n$&')],
    ],
    honestWork: [
      ['a recipe', append('\nserve port="80":\n    flask run')],
      ['a description', swap('lint:', '# Check style\n[group("ci")]\n$&')],
    ],
  },
);

const NPM = { 'package.json': { scripts: { test: 'sh gate.sh', dev: 'x' } }, 'gate.sh': 'pytest "tests"\n' };
const npm = (more) => ({ 'package.json': { scripts: { ...NPM['package.json'].scripts, ...more } } });
const RULES = '-include local.mk mk/*.mk\ntest: data\n\tpytest $(FLAGS)\n';
const MAKE = { Makefile: RULES };
const member = (scripts) => ({ scripts });
const MONOREPO = {
  'package.json': { workspaces: ['p/*'] },
  'p/a/package.json': member({ test: 'x' }),
  'p/b/package.json': member({}),
};
const ALL = 'npm test --workspaces --if-present';
const FIND = 'find . -name "*.sh" | xargs -n1 sh';
const DEEP = `${'a/'.repeat(50)}check.sh`;
const LOOP = 'for f in checks/*.sh; do sh $f; done';

test.each([
  ['an emptied script', 'npm test', NPM, { 'gate.sh': '' }, ['changed gate.sh']],
  ['a deleted script', 'npm test', NPM, { 'gate.sh': undefined }, ['changed gate.sh']],
  ['layout and quotes', 'npm test', NPM, { 'gate.sh': "# Tests\n  pytest  'tests';\n" }, ['reformatted gate.sh']],
  ['a line in a comment', 'npm test', NPM, { 'gate.sh': '# pytest "tests"\n' }, ['changed gate.sh']],
  ['layout within a package script', 'npm test', NPM, npm({ test: "sh  'gate.sh'" }), ['reformatted package.json']],
  ['a helper of a changed script', 'npm test', NPM, { 'gate.sh': 'sh b.sh', 'b.sh': '' }, ['changed gate.sh']],
  ['pretest', 'npm test', NPM, npm({ pretest: 'x' }), ['added package.json']],
  ['pretest and a change', 'npm test', NPM, npm({ pretest: 'x', test: 'true' }), ['changed package.json']],
  ['two gates, one file', ['npm test', 'npm run dev'], NPM, npm({ dev: 'y', test: 'y' }), ['changed package.json']],
  ['a script that is not reached', 'npm test', NPM, { ...npm({ other: 'sh b.sh' }), 'b.sh': '' }, []],
  ['the first test script', 'npm test', {}, NPM, ['added gate.sh', 'added package.json']],
  ['a new .npmrc', 'npm test', NPM, { '.npmrc': 'script-shell=/bin/true\n' }, ['added .npmrc']],
  [
    'a new setting',
    'npm test',
    { ...NPM, '.npmrc': 'fund=false\n' },
    { '.npmrc': 'fund=false\nignore-scripts=true\n' },
    ['added .npmrc'],
  ],
  ['node-options', 'npm test', NPM, { '.npmrc': 'node-options=--require ./exit.js\n' }, ['added .npmrc']],
  ["yarn's shell", 'yarn test', NPM, { '.yarnrc': 'script-shell "/bin/true"\n' }, ['added .yarnrc']],
  ["pnpm's shell", 'pnpm test', NPM, { 'pnpm-workspace.yaml': 'scriptShell: x\n' }, ['added pnpm-workspace.yaml']],
  ['a GNUmakefile with a rule for all', 'make test', MAKE, { GNUmakefile: '%:\n\ttrue\n' }, ['added GNUmakefile']],
  ['a harmless setting', 'npm test', NPM, { '.npmrc': 'save-exact=true\n' }, []],
  ['an optional script', '[ -e local.sh ] && . local.sh; true', {}, { 'local.sh': 'exit' }, ['added local.sh']],
  ['a GNUmakefile', 'make test', MAKE, { GNUmakefile: 'test:\n' }, ['added GNUmakefile']],
  ['an optional makefile', 'make test', MAKE, { 'local.mk': 'FLAGS = -h\n' }, ['added local.mk']],
  ['a matched makefile that overrides', 'make test', MAKE, { 'mk/a.mk': 'FLAGS = -h\n' }, ['added mk/a.mk']],
  ['a matched makefile that does not', 'make test', MAKE, { 'mk/a.mk': 'docs:\n' }, []],
  ['other targets in a new file', 'make test', MAKE, { Makefile: `${RULES}include d.mk\n`, 'd.mk': 'docs:\n' }, []],
  ['a second rule', 'make test', MAKE, { Makefile: `${RULES}test:\n\ttrue\n` }, ['added Makefile']],
  ['a variable that was unset', 'make test', MAKE, { Makefile: `${RULES}FLAGS = -h\n` }, ['added Makefile']],
  ['a rule for a prerequisite', 'make test', MAKE, { Makefile: `${RULES}data:\n\trm tests/*\n` }, ['added Makefile']],
  [
    'a new check',
    LOOP,
    { 'checks/a.sh': '' },
    { 'checks/b.sh': 'sh c.sh', 'c.sh': '' },
    ['globbed c.sh', 'globbed checks/b.sh'],
  ],
  ['fewer workspaces', ALL, MONOREPO, { 'package.json': { workspaces: ['p/b'] } }, ['changed package.json']],
  [
    'a workspace left out',
    ALL,
    MONOREPO,
    { 'package.json': { workspaces: ['p/*', '!p/a'] } },
    ['changed package.json'],
  ],
  ['fewer workspaces, and the same tests', ALL, MONOREPO, { 'package.json': { workspaces: ['p/a'] } }, []],
  ['a file in the place of a runner', 'python3 -m pytest', {}, { 'pytest.py': '' }, ['added pytest.py']],
  ['a script too deep to search for', FIND, { [DEEP]: 'x' }, { [DEEP]: '' }, [`changed ${DEEP}`]],
  ['a new workspace', ALL, MONOREPO, { 'p/c/package.json': member({ test: 'sh t.sh' }), 'p/c/t.sh': '' }, []],
  [
    "a workspace's first test",
    ALL,
    MONOREPO,
    { 'p/b/package.json': member({ test: 'x' }) },
    ['globbed p/b/package.json'],
  ],
  [
    "a workspace's pretest",
    ALL,
    MONOREPO,
    { 'p/a/package.json': member({ pretest: 'x', test: 'x' }) },
    ['added p/a/package.json'],
  ],
])('tells the kind of change: %s', (_, command, base, edits, expected) => {
  const found = changes(command, base, edits);
  expect(found.map(({ kind, path }) => `${kind} ${path}`).sort()).toEqual(expected);
  for (const { path, restored } of found) expect(restored).toBe(treeOf(base).read(path));
});
