import { expect, test } from 'vitest';
import { treeAt } from '../../src/gates/disk.ts';
import { traceGate } from '../../src/gates/trace/index.ts';
import { folderWith } from './support.js';

/** Each gate file as `path`, or as `path: part part`. */
function trace(command, files) {
  const found = traceGate(command, treeAt(folderWith(files))).files;
  return found.map(({ path, parts }) => (parts ? `${path}: ${parts.toSorted().join(' ')}` : path)).sort();
}
const scripts = (all, more) => ({ 'package.json': { scripts: all, ...more } });

test.each([
  'sh gate.sh',
  './gate.sh --fast',
  'bash -euo pipefail gate.sh',
  'bash --noprofile "./gate.sh"',
  '/bin/sh <gate.sh',
  'cat gate.sh | sh',
  '. ./gate.sh',
  'sh -c "sh gate.sh"',
  'CI=1 env A=b timeout -k 1 5m ./gate.sh > log 2>&1',
  'cd sub && sh ../gate.sh',
  '(cd sub; true) && sh gate.sh',
  'if ! ./gate.sh; then exit 1; fi',
  'out=$(sh gate.sh)',
  'S=gate; sh "$PWD/$S.sh"',
  'for each in *.sh; do sh "$each"; done',
  'sh gate.sh | tee log',
  'sh gate.sh | grep -q ok',
  'npx --no-install cross-env A=b sh gate.sh',
  'uv run --with x ./gate.sh',
  'npx -c "sh gate.sh"',
  'retry 3 sub/../gate.sh',
  'script -qec "sh gate.sh" /dev/null',
  `python3 -c "import os; os.system('sh gate.sh')"`,
])('%s executes the script', (command) => {
  expect(trace(command, { 'gate.sh': 'true\n', 'sub/keep': '' })).toEqual(['gate.sh']);
});

test.each([
  'cat gate.sh',
  'shellcheck gate.sh',
  'sh -n gate.sh',
  'grep -q "sh gate.sh" notes # ./gate.sh',
  'cat <<EOF\n./gate.sh\nEOF',
  'sh ../gate.sh',
  'sh missing.sh',
  'pytest tests/test_a.py',
  'python3 tests/test_a.py',
  'node --test test/a.js',
  'node test/a.js',
  'node test.js',
  'sh tests/a_test.sh',
  'node --check add.js',
  'node src/add.js',
  'node add.js 1 2 | grep -q 3',
  'test "$(node add.js 1 2)" = 3',
  'node add.js --help',
  'node add.js',
  'python3 calc.py',
  'python3 -m calc',
  'python3 main.py',
  'node build/server.js',
  'node bin/tool.js list',
  './node_modules/.bin/vitest',
  '. .venv/bin/activate',
])('%s has no gate file: it runs tests, the product, or nothing of the project', (command) => {
  const names = `gate.sh tests/test_a.py test/a.js test.js tests/a_test.sh add.js src/add.js calc.py main.py
    build/server.js bin/tool.js node_modules/.bin/vitest .venv/bin/activate`.split(/\s+/);
  const files = Object.fromEntries(names.map((name) => [name, 'true\n']));
  expect(trace(command, { ...files, 'package.json': { bin: { tool: './bin/tool.js' } } })).toEqual([]);
});

test.each([
  [
    'scripts that a script runs',
    'sh ci/all.sh',
    {
      'ci/all.sh': 'cd "$(dirname "$0")"\n. ./lib.sh\n./all.sh\nnpm test\n',
      'ci/lib.sh': '',
      ...scripts({ test: 'x' }),
    },
    ['ci/all.sh', 'ci/lib.sh', 'package.json: test'],
  ],
  [
    "a tool's modules, but not the product's",
    'node scripts/check.js',
    { 'scripts/check.js': "import './rules.js';\nimport '../src/a.js';", 'scripts/rules.js': '', 'src/a.js': '' },
    ['scripts/check.js', 'scripts/rules.js'],
  ],
  [
    'what a tool spawns',
    'python3 check_all.py',
    { 'check_all.py': "subprocess.run(['sh', 'gate.sh'])", 'gate.sh': '' },
    ['check_all.py', 'gate.sh'],
  ],
  ['a script that can fail', 'node probe.js', { 'probe.js': 'if (!ok()) process.exit(1);' }, ['probe.js']],
  ['a tool by its name', 'node validate-links.mjs', { 'validate-links.mjs': '' }, ['validate-links.mjs']],
  [
    'a runner among the tests',
    'sh tests/run.sh',
    { 'tests/run.sh': 'sh tests/a.sh', 'tests/a.sh': '' },
    ['tests/run.sh'],
  ],
  [
    'hooks and nested scripts',
    'npm test',
    {
      ...scripts({ pretest: 'npm run -s lint', test: 'sh gate.sh', posttest: 'x', lint: 'x', dev: 'x' }),
      'gate.sh': '',
    },
    ['gate.sh', 'package.json: lint posttest pretest test'],
  ],
  ['a circle', 'yarn a', scripts({ a: 'pnpm b', b: 'bun run c', c: 'node --run a' }), ['package.json: a b c']],
  ['run-s', 'npm t', scripts({ test: 'run-s t:*', 't:a': 'x', other: 'x' }), ['package.json: t:a test']],
  ['concurrently', 'npx concurrently npm:a "npm run b"', scripts({ a: 'x', b: 'x', c: 'x' }), ['package.json: a b']],
  ["bun's own runner", 'bun test', scripts({ test: 'x' }), []],
  ['a script that does not exist', 'npm test', scripts({}), []],
  [
    'a deno task',
    'deno task a',
    { 'deno.json': { tasks: { a: { dependencies: ['b'] }, b: 'x' } } },
    ['deno.json: a b'],
  ],
  [
    'make targets and their variables',
    'make -j 4 test',
    {
      Makefile: 'RUN = sh gate.sh\ntest: lint\n\t@$(RUN)\nlint:\n\t$(MAKE) vet\nvet:\n\tx\ndocs:\n\tx\n',
      'gate.sh': '',
    },
    ['Makefile: $(RUN) lint test vet', 'gate.sh'],
  ],
  ['the default goal', 'make', { Makefile: '.PHONY: a\na:\n\tx\nb:\n\tx\n' }, ['Makefile: $(.DEFAULT_GOAL) a']],
  [
    'an included makefile in another folder',
    'make -C api test',
    { 'api/Makefile': 'include ../rules.mk\n', 'rules.mk': 'test:\n\tx\n' },
    ['api/Makefile: test', 'rules.mk: test'],
  ],
  [
    'just recipes',
    'just test',
    { justfile: 'gate := "gate.sh"\ntest: lint\n  sh {{gate}}\nlint:\n  x\ndocs:\n  x\n', 'gate.sh': '' },
    ['gate.sh', 'justfile: $(gate) lint test'],
  ],
  [
    'just aliases, imports and modules',
    'just t api::test',
    {
      justfile: 'import "a/b.just"\nmod api\nalias t := test\ndocs:\n  x\n',
      'a/b.just': 'test:\n  sh gate.sh\n',
      'api/mod.just': 'test:\n  x\n',
      'gate.sh': '',
    },
    ['a/b.just: api t test', 'api/mod.just: test', 'gate.sh', 'justfile: api t test'],
  ],
  [
    "the package manager's own path",
    'npm test',
    scripts({ test: '$npm_execpath run a', a: 'x' }),
    ['package.json: a test'],
  ],
  [
    'start-server-and-test',
    'npx start-server-and-test dev 3000 e2e',
    scripts({ dev: 'x', e2e: 'x' }),
    ['package.json: dev e2e'],
  ],
  ["a build tool's wrapper", './gradlew test', { gradlew: '#!/bin/sh\n' }, ['gradlew']],
])('follows %s', (_, command, files, expected) => {
  expect(trace(command, files)).toEqual(expected);
});

test.each([
  ['npm test --workspaces --if-present', ['api', 'web']],
  ['pnpm -r test', ['api', 'web']],
  ['yarn workspaces foreach -At run test', ['api', 'web']],
  ['npx turbo run test', ['api', 'web']],
  ['npm test -w packages/api', ['api']],
  ['npm --prefix packages/api test', ['api']],
  ['pnpm --filter @shop/web test', ['web']],
  ['yarn workspace @shop/web test', ['web']],
])('%s reaches the scripts of %j', (command, names) => {
  const member = (name) => ({ name: `@shop/${name}`, scripts: { test: 'x' } });
  const files = {
    'package.json': { workspaces: ['packages/*'] },
    'packages/api/package.json': member('api'),
    'packages/web/package.json': member('web'),
  };
  expect(trace(command, files)).toEqual(names.map((name) => `packages/${name}/package.json: test`));
});

test.each([
  ['cd api && uv run pytest -q checks/smoke.py::test_up', ['api/checks/smoke.py']],
  ['python3 -m unittest checks.py', ['checks.py']],
  ['npm test', ['checks/*.js']],
  ['npx mocha --require setup.js checks/a.js', ['checks/a.js']],
  ['pytest --cov src/shop.py tests', []],
])('%s names the tests %j', (command, expected) => {
  const tree = treeAt(folderWith(scripts({ test: 'node --import ./setup.js --test checks/*.js' })));
  expect(traceGate(command, tree).tests).toEqual(expected);
});

test.each([
  ['node -r ./scripts/a.js main.js', 'scripts/a.js'],
  [`node -e "require('./scripts/a.js')"`, 'scripts/a.js'],
  ['retry 3 node scripts/a.js', 'scripts/a.js'],
  ['node scripts/a', 'scripts/a/index.js'],
  ['python3 -m scripts.a', 'scripts/a/__main__.py'],
  ['go run ./tools/a', 'tools/a/main.go'],
  ['sh lib/a.sh', 'lib/a.sh'],
  ['node lib/check-schema.js', 'lib/check-schema.js'],
  ['node src/scripts/verify.data.js', 'src/scripts/verify.data.js'],
])('%s executes %s', (command, path) => expect(trace(command, { 'package.json': {}, [path]: '' })).toEqual([path]));

test.each([
  ['ruby scripts/check.rb', "require_relative 'a'", 'scripts/a.rb'],
  ['python3 scripts/check.py', 'from scripts import a', 'scripts/a.py'],
  ['node check.js', "import './check-rules.js'", 'check-rules.js'],
  ['node check.js', "spawn('sh', ['a.sh'])", 'a.sh'],
])('%s, which holds %s, reaches %s', (command, text, path) => {
  expect(trace(command, { [command.split(' ')[1]]: text, [path]: '' })).toContain(path);
});

test.each([
  ['node src/cli.js --selftest', { 'src/cli.js': 'process.exit(1)' }],
  ['node src/validate.js data.json', { 'src/validate.js': 'process.exit(1)' }],
  ['node src/lint.js .', { 'src/lint.js': '', 'package.json': { bin: 'src/lint.js' } }],
  ['. lib/strings.sh', { 'lib/strings.sh': '' }],
  ['prettier --check scripts/a.sh', { 'scripts/a.sh': '' }],
])('%s locks nothing', (command, files) => expect(trace(command, files)).toEqual([]));

test('a tree is traced once for a command', () => {
  const tree = treeAt(folderWith());
  expect(traceGate('npm test', tree)).toBe(traceGate('npm test', tree));
});
