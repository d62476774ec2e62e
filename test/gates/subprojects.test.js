import { expect, test } from 'vitest';
import { detectProject, detectSetup } from '../../src/gates/index.ts';
import { folderWith } from './support.js';

const node = (test, more) => ({ scripts: { test }, ...more });
const crate = (dir, code = '#[test]\nfn adds() {}') => ({
  [`${dir}/Cargo.toml`]: '[package]',
  [`${dir}/src/lib.rs`]: code,
});
const web = { 'web/package.json': node('vitest'), 'web/package-lock.json': '{}', 'web/src/a.test.ts': '' };
const api = { 'services/api/go.mod': 'module api', 'services/api/a_test.go': '' };

test.each([
  [
    'a Tauri app',
    { 'package.json': node('vitest'), ...crate('src-tauri') },
    ['npm test', 'cd src-tauri && cargo test'],
  ],
  ['a crate without tests', crate('src-tauri', 'fn main() {}'), []],
  ['no project at the root', { ...web, ...api }, ['cd services/api && go test ./...', 'cd web && npm test']],
  ['a Go module in another', { 'go.mod': 'module a', ...api }, ['go test ./...', 'cd services/api && go test ./...']],
  ['a Cargo workspace', { 'Cargo.toml': '[workspace]', ...crate('crates/a') }, ['cargo test --workspace']],
  ['an npm workspace', { 'package.json': node('turbo test', { workspaces: ['web'] }), ...web }, ['npm test']],
  ['a script that goes there', { 'package.json': node('npm test --prefix ./web'), ...web }, ['npm test']],
  ['a Makefile that goes there', { Makefile: 'test:\n\tcd web && npm test\n', ...web }, ['make test']],
  ["what is not the project's", { ...crate('examples/a'), ...crate('third_party/b'), ...crate('c'), 'c/.git': '' }, []],
  ['an odd name', crate("it's here"), ["cd 'it'\\''s here' && cargo test"]],
])('the test gates of %s', (_, files, commands) => {
  const { gates } = detectProject(folderWith(files));
  expect(gates.filter(({ name }) => name.startsWith('test')).map(({ command }) => command)).toEqual(commands);
});

test("a worktree gets a subproject's dependencies", () => {
  expect(detectSetup(folderWith(web))).toEqual({ command: '(cd web && npm ci)', lockfiles: ['web/package-lock.json'] });
});
