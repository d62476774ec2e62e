import { expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';

test("a hook that refuses Ralph's subject and line lengths costs no attempt, for a story and for its revert", async () => {
  const title = 'Let a customer download all of their past orders as one file';
  const p = project({ 'prd.json': plan([story(1, { title })]) });
  p.hook('commit-msg', `head -n 1 "$1" | grep -qE '^(feat|revert)[(].+[)]: [a-z]' && ! grep -qE '.{51}' "$1"`);
  await p.exits(0, 'run', '--max-attempts', '1');
  expect((await p.json('report')).landed).toMatchObject([{ id: 'S1', title }]);
  expect(p.git('log', '-1', '--format=%b')).toContain('src/S1.txt says good');
  await p.exits(0, 'story', 'reject', 'S1', 'It is not what the customers have asked for, as it turns out');
  expect(p.subjects()).toEqual([
    'feat(s1): let a customer download all of their',
    'revert(s1): let a customer download all of their',
  ]);
  expect([p.asked(), p.has('src/S1.txt')]).toEqual([['S1'], false]);
});

test('where no wording will do, the run stops with the remedy, and the template lands the kept work', async () => {
  const p = project({ 'prd.json': plan(1) });
  p.hook('commit-msg', 'grep -q "^SHOP-9 " "$1" || { echo "Name the ticket"; exit 1; }');
  expect((await p.ralph('run')).out).toMatch(/Name the ticket.*commit_template/s);
  expect([p.asked(), p.has('src/S1.txt')]).toEqual([['S1'], true]);
  p.write('.ralph/config.yaml', `${p.read('.ralph/config.yaml')}commit_template: "SHOP-9 {title}"\n`);
  await p.exits(0, 'run');
  expect(p.subjects()).toEqual(['SHOP-9 Part 1']);
});

test.each([
  ['.husky/_', { '.husky/pre-commit': 'touch "$SCRATCH/ran"\n' }, 'sh "$(dirname "$0")/../pre-commit"'],
  ['../hooks', {}, 'touch "$SCRATCH/ran"'],
])('hooks in %s run for a commit in a worktree', async (folder, files, script) => {
  const p = project({ 'prd.json': plan(1), ...files });
  p.writeAll({ [`${folder}/pre-commit`]: `#!/bin/sh\n${script}\n`, [`${folder}/.gitignore`]: '*\n' });
  p.git('config', 'core.hooksPath', folder);
  await p.exits(0, 'run', '--worktree');
  expect([p.has('../ran'), p.filesOf('ralph/shop')]).toEqual([true, ['prd.json', 'progress.txt', 'src/S1.txt']]);
});
