import { expect, test } from 'vitest';
import { newDependencies } from '../../src/checks/dependencies/index.ts';

async function found(before, after) {
  const files = (all) => ({ read: (path) => all[path] });
  const paths = Object.keys({ ...before, ...after });
  return (await newDependencies({ base: files(before), work: files(after), paths })).map(({ text }) => text);
}

test.each([
  ['web/package.json', '\ufeff{"devDependencies": {"a": "^1", "own": "workspace:*"}}', 'a ^1'],
  ['package.json', '{"dependencies": {"a": "git+https://me:pw@git.example/a#v1"}}', 'a from git+https://git.example/a'],
  ['composer.json', '{"require": {"php": "^8", "acme/a": "^1"}}', 'acme/a ^1'],
  ['pyproject.toml', '[dependency-groups]\ndev = ["a[x]>=1; os_name == \'nt\'", {include-group = "b"}]', 'a >=1'],
  ['pyproject.toml', '[tool.poetry.dependencies]\npython = "^3"\na = {version = "^1"}', 'a ^1'],
  ['requirements/dev.txt', '# b\r\n-r base.txt\r\n-e .\r\na==1 \\\r\n  --hash=sha256:0\r\n', 'a ==1'],
  ['requirements.txt', 'git+https://git.example/a@v1#egg=a', 'a from git+https://git.example/a'],
  ['setup.py', 'setup(name="own", python_requires=">=3", extras_require={"x": ["a>=1"]})', 'a >=1'],
  [
    'go.mod',
    'module own\ngo 1.22\nrequire (\n\tx.example/a v1.0.0\n\tx.example/b v1.0.0 // indirect\n)',
    'x.example/a v1.0.0',
  ],
  ['Cargo.toml', '[target."cfg(unix)".dependencies]\na = "1"\nown = {path = "../own"}', 'a 1'],
  ['Gemfile', '# gem "b"\ngroup :test do\n  gem "a", "~> 1", require: "c"\n  gem "own", path: "x"\nend', 'a ~> 1'],
  ['pom.xml', '<project><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency></project>', 'g:a'],
  ['App.csproj', '<Project><PackageReference Include="A" Version="1" /></Project>', 'A 1'],
  ['pubspec.yaml', 'dependencies:\n  flutter: {sdk: flutter}\n  a: ^1', 'a ^1'],
])('%s: %j', async (path, text, named) => {
  expect(await found({}, { [path]: text })).toEqual([`new dependency in ${path}: ${named}`]);
});

test('a new version, another section or another manifest is nothing new, but another source is', async () => {
  const before = { 'package.json': '{"devDependencies": {"a": "1", "b": "1"}}', 'requirements.txt': 'Foo_Bar==1' };
  const after = {
    'package.json': '{"dependencies": {"a": "2", "b": "npm:other@1"}}',
    'pyproject.toml': 'project.dependencies = ["foo-bar"]',
    'test/fixtures/package.json': '{"dependencies": {"c": "1"}}',
  };
  expect(await found(before, after)).toEqual(['new dependency in package.json: b from npm:other']);
});

test('a manifest that does not parse is named', async () => {
  expect(await found({}, { 'Cargo.toml': '[dependencies' })).toEqual([
    'Cargo.toml could not be read, so it may have new dependencies',
  ]);
});
