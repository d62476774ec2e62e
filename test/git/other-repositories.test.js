import { describe, expect, test } from 'vitest';
import { shop, workOf } from './support.js';

const ONCE = ['run', '--max-attempts', '1'];

function withSubmodule(commands, files) {
  const p = shop(commands, files);
  p.sh(`git config --global protocol.file.allow always; git init -qb main ../lib; cd ../lib
    echo old >a.txt; echo old >b.txt; git add .; git commit -qm one`);
  p.sh('git submodule -q add "$SCRATCH/lib" lib; git commit -qm lib');
  return p;
}

describe.each([[[]], [['--worktree']]])('run %j', (flags) => {
  test.each([
    ['an edit', 'echo new >lib/a.txt'],
    ['a new file', 'echo new >lib/c.txt'],
    ['a commit', 'echo new >lib/a.txt; git -C lib commit -qam new'],
  ])('%s in a submodule fails the attempt, and is saved', async (_, command) => {
    const p = withSubmodule(command);
    const before = p.git('-C', 'lib', 'rev-parse', 'HEAD');
    expect(await p.exits(1, ...ONCE, ...flags)).toContain('it changed the submodule lib');
    expect([p.git('-C', 'lib', 'rev-parse', 'HEAD'), p.git('-C', 'lib', 'status', '-s')]).toEqual([before, '']);
    expect(p.sh('cat .git/ralph/runs/*/undone/*/lib.patch')).toContain('+new');
  });

  test('a submodule may move to a commit that its remote has, and be built in', async () => {
    const p = withSubmodule('git -C lib fetch -q; git -C lib checkout -q origin/main; touch lib/a.o');
    p.sh('cd ../lib; echo two >a.txt; git commit -qam two');
    await p.exits(0, ...ONCE, ...flags);
    expect(p.git('rev-parse', 'ralph/shop:lib')).toBe(p.git('-C', '../lib', 'rev-parse', 'HEAD'));
  });

  test("a scaffolder's repository lands as its files", async () => {
    const scaffold = 'git init -q app; cd app; touch main.js; git init -q ui; touch ui/a.js; git -C ui add .';
    const p = shop(`${scaffold}; git -C ui commit -qm start`);
    await p.exits(0, ...ONCE, ...flags);
    expect(workOf(p, 'ralph/shop')).toEqual(['app/main.js', 'app/ui/a.js', 'src/S1.txt']);
  });

  test('a clone fails the attempt, and is saved', async () => {
    const p = withSubmodule('git clone -q "$SCRATCH/lib" third');
    expect(await p.exits(1, ...ONCE, ...flags)).toContain('it cloned a repository into third');
    expect([p.has('third'), p.sh('cat .git/ralph/runs/*/undone/*/third/a.txt')]).toEqual([false, 'old']);
  });
});

test.each([
  ['wipes it', 'git -C lib checkout -q .; git -C lib clean -qfd', 0],
  ['writes over it', 'echo new >lib/a.txt', 1],
  ['commits it', 'git -C lib add .; git -C lib commit -qm all', 1],
  ['removes the folder', 'rm -rf lib; git submodule -q update --init', 0],
])("the user's edit in a submodule survives an agent that %s", async (_, command, code) => {
  const p = withSubmodule(command);
  p.writeAll({ 'lib/a.txt': 'mine\n', 'lib/idea.txt': 'idea\n' });
  await p.exits(code, ...ONCE);
  expect([p.read('lib/a.txt'), p.read('lib/idea.txt')]).toEqual(['mine\n', 'idea\n']);
});

test('a story that allows it may commit in a submodule, and the run is not done until that is pushed', async () => {
  const p = withSubmodule('echo new >lib/a.txt; git -C lib commit -qam new');
  const plan = JSON.parse(p.read('prd.json'));
  plan.userStories[0].allow = ['lib'];
  p.commit({ 'prd.json': plan });
  expect(await p.exits(1, ...ONCE)).toMatch(/until you push[\s\S]*setup fails in a fresh clone/);
  p.git('-C', 'lib', 'push', '-q', 'origin', 'HEAD:refs/heads/next');
  await p.exits(0, 'run');
});

describe.each([
  'git update-index --assume-unchanged long.txt',
  'git update-index --skip-worktree long.txt',
  'git config core.ignoreStat true; git update-index --really-refresh; git add long.txt; git update-index --assume-unchanged long.txt',
])('after %s', (overlook) => {
  test("the agent's lines land, the user's do not, and git goes on overlooking the file", async () => {
    const p = shop('sed -i s/j/theirs/ long.txt');
    p.sh(`${overlook}; sed -i s/a/mine/ long.txt`);
    await p.exits(0, ...ONCE);
    expect(p.git('show', 'HEAD:long.txt')).toMatch(/^a\n[\s\S]*theirs$/);
    expect([p.read('long.txt').startsWith('mine'), p.changes()]).toEqual([true, []]);
  });

  test('the same lines cannot land', async () => {
    const p = shop('sed -i s/mine/mine-and-theirs/ long.txt');
    p.sh(`${overlook}; sed -i s/a/mine/ long.txt`);
    expect(await p.exits(1, ...ONCE)).toContain('told git to overlook');
    expect(p.read('long.txt')).toMatch(/^mine\n/);
  });

  test("a checkout that follows a parallel run keeps the user's lines", async () => {
    const p = shop('sed -i s/j/theirs/ long.txt');
    p.sh(`${overlook}; sed -i s/a/mine/ long.txt`);
    await p.exits(0, 'run', '--parallel', '2');
    expect(p.read('long.txt')).toMatch(/^mine\n[\s\S]*theirs\n$/);
  });
});

test.each(['git switch -q main', 'git switch -qc hotfix'])(
  "a commit of the user's after %s is in no story",
  async (leave) => {
    const p = shop(['true', 'true']).script(async (a) => {
      if (a.n === 2) a.raise('ready');
      if (a.n === 2) await a.wait('go');
      a.finish();
    });
    const { done } = p.start(['run']);
    await p.wait('ready');
    p.sh(`${leave}; echo fix >fix.txt; git add fix.txt; git commit -qm fix`);
    p.raise('go');
    expect((await done).code).toBe(0);
    expect(p.lines('git log --branches --format=%s -- fix.txt')).toEqual(['fix']);
    expect([p.landed(), workOf(p, 'HEAD'), p.changes()]).toEqual([['S1', 'S2'], ['src/S2.txt'], []]);
  },
);
