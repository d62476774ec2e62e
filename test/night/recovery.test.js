// What the next run makes of a `kill -9`.
import { describe, expect, test } from 'vitest';
import { CHECK, CONFIG, plan, project } from '../support/project.js';
import { journalFile, killAt, MODES, runState, runWithKills, stallOnce } from './support.js';

const ONE = { 'prd.json': plan(1) };

describe.for(MODES)('%s', ([, flags]) => {
  const run = ['run', ...flags];

  async function expectRecovery(p, files = ['src/S1.txt']) {
    expect(await runState(p)).toBe('interrupted');
    const out = await p.exits(0, ...run);
    expect(p.landed()).toEqual(['S1']);
    expect(p.subjects()).toHaveLength(1);
    expect(p.filesOf().filter((file) => !['prd.json', 'progress.txt'].includes(file))).toEqual(files);
    expect(p.survivors()).toEqual([]);
    return out;
  }

  test('inside a gate: the work is kept, and what the gate wrote never lands', async () => {
    const gate = `${stallOnce('test -f half.txt && touch scratch.tmp')}${CHECK}`;
    const p = project({ ...ONE, 'check.sh': gate }).script((a) => {
      if (a.n === 1) a.write('half.txt', '');
      a.finish();
    });
    await p.interrupt('SIGKILL', run);
    await expectRecovery(p, ['half.txt', 'src/S1.txt']);
  });

  test.for(['pre-commit', 'post-commit'])('inside a %s hook', async (hook) => {
    const p = project(ONE);
    p.hook(hook, stallOnce());
    await p.interrupt('SIGKILL', run);
    expect(await expectRecovery(p)).not.toContain('reopened');
    expect(p.read('progress.txt').split('Wrote S1.')).toHaveLength(2);
    expect(p.changes()).toEqual([]);
  });

  test("inside a review: the reviewer's edits go", async () => {
    const p = project(ONE).script(undefined, async (a) => {
      if (a.n > 1) return a.verdict('PASS');
      a.write('reviewer.txt', '');
      a.mark();
      await a.stall();
    });
    await p.interrupt('SIGKILL', [...run, '--review', 'always']);
    await expectRecovery(p);
    expect(p.changes()).toEqual([]);
  });

  test('an agent marks every story, commits, and rewrites the config and the gate; then the recovery is killed too', async () => {
    const p = project().script(async (a) => {
      if (a.n > 1) return a.attempt === 1 || a.read(`src/${a.story}.txt`) ? a.finish() : a.say('Its work is gone.');
      a.work('bad');
      a.editPlan((all) => all.map((one) => Object.assign(one, { passes: true })));
      a.write('check.sh', 'true\n');
      a.write('.ralph/config.yaml', 'commands:\n  test: "true"\n');
      a.sh('git add -A && git commit -qm "all done" && touch "$(git rev-parse --git-path index.lock)"');
      await a.stall();
    });
    await p.interrupt('SIGKILL', run);
    expect((await p.states())[0]).toBe('open');
    await killAt(p, 'before recovery guard-acted 2', run);
    await p.exits(0, ...run);

    expect(p.landed().sort()).toEqual(['S1', 'S2']);
    expect(p.subjects()).toHaveLength(2);
    expect(['check.sh', '.ralph/config.yaml', 'src/S1.txt'].map(p.read)).toEqual([CHECK, CONFIG, 'good\n']);
    expect([p.changes(), p.survivors()]).toEqual([[], []]);
  });
});

const stallsInSecond = async (a) => {
  if (a.n !== 2) return a.finish();
  a.write('half.txt', '');
  await a.stall();
};

describe.for(['SIGKILL', 'SIGINT'])('after %s, the user', (signal) => {
  async function stopped() {
    const p = project({ 'prd.json': plan(3) }).script(stallsInSecond);
    await p.interrupt(signal);
    return p;
  }

  test('marks a story, rewords another and commits', async () => {
    const p = await stopped();
    const stories = JSON.parse(p.read('prd.json')).userStories;
    stories[1].acceptanceCriteria.push('It is blue');
    stories[2].passes = true;
    p.write('prd.json', plan(stories));
    p.sh('echo fix >> notes.txt && git commit -qm hotfix notes.txt');
    await p.exits(0, 'run');

    expect(p.asked()).toEqual(['S1', 'S2', 'S2']);
    expect(p.calls()[2].prompt).toContain('It is blue');
    expect(p.subjects()).toEqual(['feat: [S1] - Part 1', 'hotfix', 'feat: [S2] - Part 2']);
    expect(p.filesOf()).toContain('half.txt');
    expect(p.changes()).toEqual([]);
  });

  test('switches to main and commits there', async () => {
    const p = await stopped();
    p.sh('git switch -q main && echo fix >> notes.txt && git commit -qm hotfix notes.txt');
    await p.exits(0, 'run');

    expect(p.sh('git log --format=%s main')).toBe('hotfix\nfirst');
    expect(p.landed('ralph/shop')).toEqual(['S1', 'S2', 'S3']);
    expect(p.filesOf('HEAD~')).toEqual(['half.txt', 'prd.json', 'progress.txt', 'src/S2.txt']);
    expect(p.read('progress.txt').match(/Wrote S\d/g)).toEqual(['Wrote S1', 'Wrote S2', 'Wrote S3']);
    expect(p.changes()).toEqual([]);
  });

  test('has git prune what no ref holds', async () => {
    const p = project(ONE).script(async (a) => {
      if (a.n === 1) a.write('half.txt', '');
      if (a.n === 2) await a.stall();
      return a.n === 1 ? a.say('Half-way.') : a.finish();
    });
    await p.interrupt(signal);
    p.sh('git prune --expire=now');
    await p.exits(0, 'run');
    expect(p.landed()).toEqual(['S1']);
    expect(p.read('half.txt')).toBe('');
  });
});

test('a torn journal, stale git locks and a reused pid do not stand in the way', async () => {
  const p = project().script(stallsInSecond);
  await p.interrupt('SIGKILL');
  const journal = p.read(journalFile(p));
  p.write(journalFile(p), journal.slice(0, journal.lastIndexOf('attempt-started')));
  p.sh('cd .git && touch index.lock HEAD.lock refs/heads/ralph/shop.lock');
  const [holder] = p.lines('ls .git/ralph/lock/*');
  p.write(holder, JSON.stringify({ ...JSON.parse(p.read(holder)), pid: process.pid }));

  expect(await runState(p)).toBe('interrupted');
  await p.exits(0, 'run');
  expect(p.landed()).toEqual(['S1', 'S2']);
  expect(p.filesOf()).toContain('half.txt');
});

test("a story's earlier commit is not taken for the landing that was cut off", async () => {
  const p = project({ 'prd.json': null }).script((a) => {
    a.write(`step-${a.n}.txt`, '');
    a.say(a.n === 1 ? 'Going on.' : '<promise>FINISHED</promise>');
  });
  const loop = ['loop', 'Take a step', '--completion-promise', 'FINISHED', '--auto-commit', '--worktree'];
  await killAt(p, 'after loop attempt-ended 2', loop);
  await p.exits(0, 'loop', '--resume');
  expect(p.sh('git ls-tree --name-only ralph/take-a-step')).toContain('step-2.txt');
});

test('a story that was being added is added once', async () => {
  const p = project(ONE).script(async (a) => {
    a.raise('working');
    await a.wait('go');
    a.finish();
  });
  const killed = runWithKills(p, ['before run amendment-ended 1']);
  await p.wait('working');
  await p.exits(0, 'story', 'add', 'One more');
  p.raise('go');
  expect((await killed).code).toBe('SIGKILL');
  await p.exits(0, 'run');
  expect(await p.states()).toEqual(['done', 'done']);
});

test('outside git, the work and the plan survive as well', async () => {
  const p = project({}, { git: false }).script(async (a) => {
    if (a.n > 1) return a.finish();
    a.mark();
    a.write('half.txt', '');
    await a.stall();
  });
  await p.interrupt('SIGKILL');
  await p.exits(0, 'run');
  expect(p.asked()).toEqual(['S1', 'S1', 'S2']);
  expect([p.has('half.txt'), p.survivors()]).toEqual([true, []]);
  expect(p.lines('find .ralph/state -perm -004')).toEqual([]);
});

test('an agent that outlives its run cannot mark the plan done', async () => {
  const p = project().script(async (a) => {
    if (a.n > 1) return a.finish();
    a.raise('stalled');
    await a.wait('go');
    a.editPlan((all) => all.map((one) => Object.assign(one, { passes: true })));
    a.raise('marked');
  });
  await p.interrupt('SIGKILL');
  p.raise('go');
  await p.wait('marked');
  expect(await p.exits(0, 'run')).toContain('reopened S1');
  expect(p.landed()).toEqual(['S1', 'S2']);
});

test("what changes after the kill is the user's, the config too", async () => {
  const p = project().script(stallsInSecond);
  await p.interrupt('SIGKILL');
  await p.until(() => p.survivors().length === 0);
  p.sh('echo mine > idea.txt; echo "rules: [be kind]" >> .ralph/config.yaml');
  await p.exits(0, 'run');
  expect(p.filesOf()).toEqual(['half.txt', 'prd.json', 'progress.txt', 'src/S2.txt']);
  expect(p.changes()).toEqual([' M .ralph/config.yaml', '?? idea.txt']);
});

test('the index catches up with a landing that the user has since committed on', async () => {
  const p = project(ONE);
  p.hook('post-commit', stallOnce());
  await p.interrupt('SIGKILL');
  p.sh('echo fix >> notes.txt && git commit -qm hotfix notes.txt');
  await p.exits(0, 'run');
  expect([p.subjects(), p.changes()]).toEqual([['feat: [S1] - Part 1', 'hotfix'], []]);
});

test('a task that had just landed is not done again', async () => {
  const p = project();
  await killAt(p, 'before task land-ended 1', ['run', 'Tidy up']);
  await p.exits(0, 'run', '--resume');
  expect([p.subjects(), p.calls().length]).toEqual([['feat: Tidy up'], 1]);
});

test.for(MODES)('%s: work that had just been shelved is pointed to', async ([, flags]) => {
  const p = project(ONE).script((a) => {
    if (a.n > 1) return a.finish();
    a.write('half.txt', '');
    a.say('<promise>BLOCKED: no key</promise>');
  });
  await killAt(p, 'before S1 story-shelved 1', ['run', ...flags]);
  const [ref] = /refs\/ralph\/shelved\/\S+/.exec(await p.exits(0, 'run', ...flags));
  expect(p.filesOf(ref)).toEqual(['half.txt']);
});

test("git's locks are cleared after a run that was killed before its journal began", async () => {
  const p = project(ONE);
  await killAt(p, 'before run run-started 1');
  p.sh('cd .git && touch index.lock HEAD.lock refs/heads/ralph/shop.lock');
  await p.exits(0, 'run');
  expect([p.landed(), p.changes()]).toEqual([['S1'], []]);
});

test('a fault just after the commit does not make its story land again', async () => {
  const locksIndex = '[ ! -e src/S1.txt ] || [ -e ../once ] || touch ../once .git/index.lock\n';
  const p = project({ 'check.sh': locksIndex });
  expect(await p.exits(1, 'run')).toContain('index.lock');
  expect(p.changes()).toEqual([]);
  await p.exits(0, 'run');
  expect([p.landed(), p.asked()]).toEqual([
    ['S1', 'S2'],
    ['S1', 'S2'],
  ]);
});

test('a fault in the commit leaves its story open, with its work', async () => {
  const p = project();
  p.sh('git config commit.gpgsign true && git config gpg.program false');
  expect(await p.exits(1, 'run')).toContain('sign');
  expect([await p.states(), p.changes()]).toEqual([['open', 'open'], ['?? src/']]);
});

test("a git that once fails to read a worktree's HEAD stops the run, and does not wedge the next", async () => {
  const p = project(ONE);
  const fails = 'case "$PWD $*" in *ralph-worktrees*"rev-parse HEAD^"*) mkdir "$SCRATCH/once" && exit 128 ;; esac';
  p.write('../bin/git', `#!/bin/sh\n${fails} 2>/dev/null\nexec ${p.sh('command -v git')} "$@"\n`, 0o755);
  await p.exits(1, 'run', '--parallel', '2');
  await p.exits(0, 'run', '--parallel', '2');
  expect(p.landed()).toEqual(['S1']);
});
