import { expect, test } from 'vitest';
import { detectProject, detectSetup, withJunit } from '../../src/gates/index.ts';
import { folderWith } from './support.js';

const node = (scripts, more) => ({ 'package.json': { scripts, ...more } });
const detect = (files) => {
  const { gates, ...facts } = detectProject(folderWith(files));
  return { facts, commands: gates.map(({ name, command }) => `${name}: ${command}`) };
};
const MEMBERS = { 'packages/a/package.json': { scripts: { test: 'vitest' } }, 'packages/b/package.json': {} };
const PYPROJECT =
  '[project]\nname = "shop"\ndependencies = ["fastapi"]\n[dependency-groups]\ndev = ["pytest", "ruff", "mypy"]\n';

test.each([
  [
    'npm',
    node(
      { build: 'next build', test: 'jest', lint: 'eslint .', 'type-check': 'tsc' },
      { name: 'shop', dependencies: { react: '19', next: '15', typescript: '5' } },
    ),
    { name: 'shop', language: 'TypeScript', framework: 'Next.js', packageManager: 'npm' },
    ['lint: npm run lint', 'typecheck: npm run type-check', 'test: npm test', 'build: npm run build'],
  ],
  [
    'pnpm',
    {
      ...node({ test: 'vitest' }, { devDependencies: { typescript: '5' } }),
      'pnpm-lock.yaml': '',
      'tsconfig.json': {},
    },
    { language: 'TypeScript', packageManager: 'pnpm' },
    ['typecheck: pnpm exec tsc --noEmit', 'test: pnpm test'],
  ],
  ['yarn', node({ test: 'mocha' }, { packageManager: 'yarn@4.1.0' }), { packageManager: 'yarn' }, ['test: yarn test']],
  ['bun', { ...node({ test: 'vitest' }), 'bun.lock': '' }, { packageManager: 'bun' }, ['test: bun run test']],
  ["bun's own runner", { ...node({}), 'bun.lock': '', 'src/a.test.ts': '' }, {}, ['test: bun test']],
  [
    'npm workspaces',
    { ...node({}, { workspaces: ['packages/*'] }), ...MEMBERS },
    {},
    ['test: npm run test --workspaces --if-present'],
  ],
  [
    'pnpm workspaces',
    { ...node({}), 'pnpm-workspace.yaml': "packages:\n  - 'packages/*'\n", ...MEMBERS },
    { packageManager: 'pnpm' },
    ['test: pnpm -r --if-present run test'],
  ],
  [
    'Deno',
    { 'deno.jsonc': '// tasks\n{ "tasks": { "test": "deno test -A" } }' },
    { language: 'TypeScript', packageManager: 'deno' },
    ['lint: deno lint', 'typecheck: deno check .', 'test: deno task test'],
  ],
  [
    'uv',
    { 'pyproject.toml': PYPROJECT, 'uv.lock': '', 'tests/test_a.py': '' },
    { name: 'shop', language: 'Python', framework: 'FastAPI', packageManager: 'uv' },
    ['lint: uv run ruff check .', 'typecheck: uv run mypy .', 'test: uv run pytest'],
  ],
  [
    'poetry',
    { 'pyproject.toml': '[tool.poetry]\nname = "shop"\n', 'tests/unit/test_a.py': '' },
    { name: 'shop', packageManager: 'poetry' },
    ['test: poetry run pytest'],
  ],
  [
    'pip, in a virtual environment',
    { 'requirements-dev.txt': 'pytest\n# ruff\n', '.venv/bin/python': '', 'test_a.py': '' },
    { packageManager: 'pip' },
    ['test: .venv/bin/python -m pytest'],
  ],
  [
    'unittest',
    { 'tests/test_a.py': 'class A(unittest.TestCase): pass' },
    {},
    ['test: python3 -m unittest discover -s tests'],
  ],
  [
    'Django',
    { 'manage.py': '', 'requirements.txt': 'Django' },
    { framework: 'Django' },
    ['test: python3 manage.py test'],
  ],
  [
    'Rust',
    { 'Cargo.toml': '[package]\nname = "shop"\n[workspace]\n[dependencies]\naxum = "0.8"\n' },
    { name: 'shop', language: 'Rust', framework: 'Axum', packageManager: 'cargo' },
    ['lint: cargo clippy --workspace', 'test: cargo test --workspace', 'build: cargo build --workspace'],
  ],
  [
    'Go',
    { 'go.mod': 'module example.com/shop/v2\n' },
    { name: 'shop', language: 'Go' },
    ['lint: go vet ./...', 'test: go test ./...', 'build: go build ./...'],
  ],
  [
    'Maven',
    { 'pom.xml': '<parent><artifactId>spring-boot</artifactId></parent><artifactId>shop</artifactId>', mvnw: '' },
    { name: 'shop', language: 'Java', framework: 'Spring Boot' },
    ['test: ./mvnw -B test', 'build: ./mvnw -B package -DskipTests'],
  ],
  [
    'Gradle',
    { 'build.gradle.kts': 'plugins { kotlin("jvm") }', gradlew: '' },
    { language: 'Kotlin', packageManager: 'gradle' },
    ['test: ./gradlew test', 'build: ./gradlew assemble'],
  ],
  [
    'Ruby',
    { Gemfile: "gem 'rails'\ngem 'rspec-rails'\ngem 'rubocop'\n" },
    { language: 'Ruby', framework: 'Rails' },
    ['lint: bundle exec rubocop', 'test: bundle exec rspec'],
  ],
  [
    '.NET',
    { 'My Shop.sln': '"Shop.Tests.csproj"', 'Shop.csproj': '' },
    { name: 'My Shop', language: 'C#' },
    ["test: dotnet test 'My Shop.sln'", "build: dotnet build 'My Shop.sln'"],
  ],
  [
    'Make',
    { Makefile: 'all: app\ncheck: app\n\t./app\nlint:\n\t@echo TODO\n' },
    {},
    ['test: make check', 'build: make all'],
  ],
  ['just', { justfile: 'test *args:\n  pytest\nlint:\n  ruff check\n' }, {}, ['lint: just lint', 'test: just test']],
])('detects %s', (_, files, facts, commands) => {
  expect(detect(files)).toMatchObject({ facts, commands });
});

test.each([
  ['an empty folder', {}, []],
  ['a broken manifest', { 'package.json': '{ "scripts": ' }, []],
  ["npm's placeholder", node({ test: 'echo "Error: no test specified" && exit 1' }), []],
  ['a watcher, for its plain twin', node({ test: 'jest --watch', 'test:ci': 'jest' }), ['test: npm run test:ci']],
  ['a watcher without a twin', node({ test: 'vitest --watch' }), ['test: npx --no-install vitest run']],
  ['a watcher behind another script', node({ build: 'npm run dev', dev: 'tsc -w' }), []],
  ["Angular's watcher", node({ test: 'ng test' }), ['test: npm test -- --watch=false']],
  ['a linter that rewrites', node({ lint: 'eslint --fix', 'lint:ci': 'eslint' }), ['lint: npm run lint:ci']],
  ['pytest, which fails without tests', { 'requirements.txt': 'pytest', 'src/app.py': '' }, []],
  ['a recipe that needs an argument', { justfile: 'test name:\n  pytest {{name}}\n' }, []],
  [
    "a language's usual command, for the project's own",
    { 'go.mod': '', Makefile: 'test:\n\tgo test -race ./...\n' },
    ['lint: go vet ./...', 'test: make test', 'build: go build ./...'],
  ],
])('passes over %s', (_, files, commands) => {
  expect(detect(files).commands).toEqual(commands);
});

test('a project in two languages runs the tests of both', () => {
  const files = { ...node({ test: 'jest' }), 'requirements.txt': 'pytest', 'src/shop/tests/test_a.py': '' };
  expect(detect(files).commands).toEqual(['test: npm test && python3 -m pytest']);
});

test.each([
  [['package-lock.json'], 'npm ci'],
  [['pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
  [['yarn.lock'], 'yarn install --frozen-lockfile'],
  [['yarn.lock'], 'yarn install --immutable', '.yarnrc.yml'],
  [['bun.lockb'], 'bun install --frozen-lockfile'],
  [['deno.lock'], 'deno install --frozen'],
  [['poetry.lock'], 'poetry install --no-interaction'],
  [['Gemfile.lock'], 'BUNDLE_FROZEN=true bundle install'],
  [['package-lock.json', 'uv.lock'], 'npm ci && uv sync --frozen'],
])('%j is set up with %s', (lockfiles, command, other = 'README.md') => {
  const root = folderWith(Object.fromEntries([...lockfiles, other].map((name) => [name, ''])));
  expect(detectSetup(root)).toEqual({ command, lockfiles });
});

test('dependencies without a lockfile are installed without writing one', () => {
  const root = folderWith(node({}, { devDependencies: { vitest: '4' } }));
  expect(detectSetup(root)).toEqual({ command: 'npm install --no-package-lock', lockfiles: ['package.json'] });
});

test.each([
  [{ 'requirements.txt': '', 'requirements-dev.txt': '' }, '-r requirements-dev.txt -r requirements.txt'],
  [
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\ndev = []\n[tool.x]\ntest = 1\n' },
    "-e '.[dev]'",
  ],
])('a worktree gets a virtual environment where the checkout has one: %j', (files, what) => {
  const [worktree, checkout] = [folderWith(files), folderWith({ ...files, '.venv/bin/python': '' })];
  expect(detectSetup(worktree)).toBeUndefined();
  expect(detectSetup(worktree, checkout).command).toBe(
    `python3 -m venv .venv && .venv/bin/python -m pip install ${what}`,
  );
});

test('a project with nothing to install needs no set-up', () => {
  expect(detectSetup(folderWith({ ...node({ test: 'node --test' }), 'Cargo.lock': '' }))).toBeUndefined();
});

test.each([
  ['uv run pytest', '', 'uv run pytest --junitxml=.ralph/reports/test.xml'],
  ['npm test', 'vitest run', /^npm test -- --reporter=default .*=\.ralph\/reports\/test\.xml$/],
  ['pnpm test', 'vitest', /^pnpm test --reporter=default /],
  ['./gradlew test', '', /^\.\/gradlew test$/],
])('%s is given a JUnit report', (command, script, expected) => {
  const gate = withJunit({ name: 'test', command }, folderWith(node({ test: script })));
  expect(gate).toEqual({ name: 'test', command: expect.stringMatching(expected), junit: expect.any(String) });
});

test.each([
  ['npm test', 'jest'],
  ['npm test', 'vitest run && eslint'],
  ['npm test', 'vitest --reporter=dot'],
  ['pytest | tee log', ''],
  ['make pytest', ''],
])('%s (%s) is left without a report, since a flag is not enough', (command, script) => {
  const gate = { name: 'test', command };
  expect(withJunit(gate, folderWith(node({ test: script })))).toEqual(gate);
});
