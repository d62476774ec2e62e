import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { landedDiff } from '../../src/app/views/commit-detail.ts';
import { checkoutDiff, commitDiff } from '../../src/app/views/story-diff.ts';
import { Git } from '../../src/git/git.ts';
import { project } from '../support/project.js';

function repository(files) {
  const { root, git: run, writeAll: write, commit } = project({}, { empty: true }).commit(files);
  const git = new Git(root);
  return { dir: root, git, run, write, commit, diff: (revision = 'HEAD') => commitDiff(git, revision, LANDED) };
}

const LANDED = { source: 'landed', bookkeeping: ['a-plan.json'] };
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');
const byPath = ({ files }) => Object.fromEntries(files.map((file) => [file.path, file]));

test('gives each file its own hunks, whatever its name or kind, and puts the plan last', async () => {
  const repo = repository({ 'a-plan.json': '1\n', old: numbered(20), link: 'file\n', mode: 'x\n', z: 'one\n' });
  repo.run('mv', 'old', 'new name');
  fs.rmSync(path.join(repo.dir, 'link'));
  fs.symlinkSync('z', path.join(repo.dir, 'link'));
  fs.chmodSync(path.join(repo.dir, 'mode'), 0o755);
  repo.commit({ 'a-plan.json': '2\n', '*': 'diff --git a/z b/z\n', 'é\t"\n': 'odd\n', image: '\0\x01', z: 'two\r\n' });

  const diff = await repo.diff();
  expect(diff.files.at(-1)).toMatchObject({ path: 'a-plan.json', bookkeeping: true });
  expect(byPath(diff)).toMatchObject({
    '*': { patch: '@@ -0,0 +1 @@\n+diff --git a/z b/z' },
    'é\t"\n': { patch: '@@ -0,0 +1 @@\n+odd' },
    'new name': { from: 'old', patch: '' },
    image: { omitted: 'binary' },
    link: { patch: expect.stringMatching(/-file\n.*\n\+z/) },
    mode: { patch: '' },
    z: { added: 1, removed: 1, patch: '@@ -1 +1 @@\n-one\n+two' },
  });
});

test('spells out characters that would hide or reorder code', async () => {
  const diff = await repository({ a: 'if (x) \u202e{ \x1b[8m }\n' }).diff();
  expect(diff.files[0].patch).toContain('+if (x) \\u202e{ \\u001b[8m }');
});

test('counts what is too much to show, and says how to see it', async () => {
  const many = Object.fromEntries(Array.from({ length: 210 }, (_, index) => [`f${index}`, `${index}\n`]));
  const diff = await repository({ big: numbered(5000), bundle: `${'x'.repeat(300_000)}\n`, ...many }).diff();
  expect(diff).toMatchObject({ added: 5211, moreFiles: 12, command: 'git show HEAD' });
  expect(byPath(diff)).toMatchObject({
    big: { omitted: 'size' },
    bundle: { omitted: 'size' },
    f0: { patch: '@@ -0,0 +1 @@\n+0' },
  });
});

test("pays no heed to the repository's diff settings", async () => {
  const repo = repository({ a: 'one\n' });
  repo.run('config', 'diff.external', 'false');
  repo.run('config', 'color.diff', 'always');
  repo.run('config', 'diff.noprefix', 'true');
  expect((await repo.diff()).files).toMatchObject([{ path: 'a', patch: '@@ -0,0 +1 @@\n+one' }]);
});

test('has no diff of a commit that is gone', async () => {
  expect(await repository({ a: '' }).diff('refs/ralph/gone')).toBeUndefined();
});

test('shows uncommitted and new files without touching the index', async () => {
  const repo = repository({ a: 'one\n', '.gitignore': '.env\n' });
  repo.write({ a: 'two\n', fresh: 'new\n', '.env': 'SECRET=1\n' });
  const index = () => fs.readFileSync(path.join(repo.dir, '.git/index'));
  const before = index();
  expect((await checkoutDiff(repo.git, [])).files).toMatchObject([
    { path: 'a', added: 1, removed: 1 },
    { path: 'fresh', patch: '@@ -0,0 +1 @@\n+new' },
  ]);
  expect(index()).toEqual(before);
});

test('counts the lines of a large file, and names a change of mode', async () => {
  const repo = repository({ big: numbered(150_000), script: 'x\n' });
  fs.chmodSync(path.join(repo.dir, 'script'), 0o755);
  repo.commit({ big: `${numbered(150_000)}more\n`, copy: `new\n${'-\n'.repeat(600_000)}` });
  expect(byPath(await repo.diff())).toMatchObject({
    big: { added: 1, mode: undefined, patch: expect.stringMatching(/\+more$/) },
    copy: { added: 600_001, omitted: 'size' },
    script: { mode: 'now executable' },
  });
});

test('finds a line that no test notices, also where a rebase has moved it', async () => {
  const repo = repository({ 'shop/a.js': numbered(10) });
  repo.commit({ 'shop/a.js': `${numbered(10)}  retry();\n` });
  const commit = repo.run('rev-parse', 'HEAD');
  const landings = [{ commit, evidence: { proof: { unnoticed: [{ path: 'a.js', line: 8, code: 'retry();' }] } } }];
  const shop = { root: path.join(repo.dir, 'shop'), repo: { top: repo.dir } };
  const { unnoticed } = await landedDiff(shop, repo.git, { commit, landings, bookkeeping: [] });
  expect(unnoticed).toMatchObject([{ path: 'shop/a.js', line: 11 }]);
});
