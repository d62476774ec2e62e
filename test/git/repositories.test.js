import { describe, expect, test } from 'vitest';
import { CHECK, CONFIG, plan, project } from '../support/project.js';
import { shop, workOf } from './support.js';

test('without a first commit, only the work and the books land', async () => {
  const p = shop(['git add -A; git commit -qm wip', 'true'], {}, { git: false });
  p.sh('git init -qb main; git add notes.txt');
  // The gate's script is in no commit.
  expect(await p.exits(1, 'run')).toContain('fails in a fresh clone');
  expect(p.landed()).toEqual(['S1', 'S2']);
  expect(p.lines('git ls-tree -r --name-only HEAD')).toEqual(['prd.json', 'progress.txt', 'src/S1.txt', 'src/S2.txt']);
  expect(p.changes()).toEqual(['A  notes.txt', '?? .ralph/', '?? check.sh', '?? long.txt']);
});

test('commits are signed where the user has asked for that', async () => {
  const p = project({ 'prd.json': plan(1) });
  const signature = '-----BEGIN PGP SIGNATURE-----\\n\\nx\\n-----END PGP SIGNATURE-----\\n';
  p.write(
    '../bin/gpg',
    `#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '${signature}'`,
    0o755,
  );
  p.sh('git config commit.gpgsign true');
  await p.exits(0, 'run', '--worktree');
  expect(p.sh('git cat-file commit ralph/shop')).toContain('gpgsig');
});

test("a nested repository of the user's is left alone, with or without a commit", async () => {
  const p = shop('true');
  p.sh('git init -q empty; git init -q full; git -C full commit -q --allow-empty -m one; touch empty/x');
  await p.exits(0, 'run');
  expect([workOf(p), p.changes()]).toEqual([['src/S1.txt'], ['?? empty/', '?? full/']]);
});

describe.each([[[]], [['--worktree']], [['--parallel', '2']]])('with %j', (flags) => {
  const run = async (p, cwd, ...more) => {
    const { code, out } = await p.start(['run', ...flags, ...more], { cwd }).done;
    expect(code, out).toBe(0);
    expect(p.landed('ralph/shop').sort()).toEqual(['S1', 'S2']);
    const { stdout } = await p.start(['status', '--json', ...more], { cwd }).done;
    expect(JSON.parse(stdout).done).toBe(2);
  };
  const filesOn = (p) => p.lines('git diff --name-only main ralph/shop');

  test('a project in a subfolder of a linked worktree, with a plan that is a link', async () => {
    const inApp = { 'app/.ralph/config.yaml': CONFIG, 'app/check.sh': CHECK, 'plans/one.json': plan(2) };
    const p = project({ 'prd.json': null, '.ralph/config.yaml': null, ...inApp });
    p.sh('ln -s ../plans/one.json app/prd.json; git add -A; git commit -qm link; git worktree add -qb topic ../linked');
    await run(p, '../linked/app');
    expect(filesOn(p)).toEqual(['app/progress.txt', 'app/src/S1.txt', 'app/src/S2.txt', 'plans/one.json']);
    expect([p.changes(), p.sh('git -C ../linked status -s'), p.lines('git worktree list').length]).toEqual([[], '', 2]);
  });

  test('an ignored plan, and progress outside the repository', async () => {
    const p = project({ '.gitignore': 'prd.json\n' }).script((a) => {
      a.mark();
      a.work();
      a.say('Marked it.');
    });
    expect((await p.ralph('run', ...flags, '--progress', '../log.txt')).code).toBe(0);
    expect(filesOn(p)).toEqual(['src/S1.txt', 'src/S2.txt']);
    expect([p.read('prd.json').match(/true/g).length, p.read('../log.txt').match(/Marked it/g).length]).toEqual([2, 2]);
  });

  test('a plan outside the repository, and a submodule', async () => {
    const p = project({ 'prd.json': null, '../plan.json': plan(2), 'check.sh': 'test -f lib/file' });
    p.sh(`git config --global protocol.file.allow always; git init -q ../lib; (cd ../lib; touch file; git add .; git commit -qm one)
      git submodule -q add "$SCRATCH/lib" lib; git commit -qm lib`);
    await run(p, '.', '--prd', '../plan.json');
    expect([filesOn(p), p.changes()]).toEqual([['src/S1.txt', 'src/S2.txt'], []]);
  });
});

test('in a sparse checkout, a new file outside its folders lands, and no absent file is deleted', async () => {
  const p = shop('mkdir docs; touch docs/new.md', { 'far/x': 'x' });
  p.sh('git sparse-checkout set src .ralph');
  await p.exits(0, 'run');
  expect([workOf(p), p.changes()]).toEqual([['docs/new.md', 'src/S1.txt'], []]);
});

test("Ralph says where the work displaces a file of the user's", async () => {
  const p = shop('rm lib; git init -q lib; git -C lib commit -q --allow-empty -m one');
  p.write('lib', 'mine');
  expect(await p.exits(0, 'run')).toContain('the place of your lib');
});
