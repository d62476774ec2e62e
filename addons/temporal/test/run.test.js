import { expect, test } from 'vitest';
import { project } from '../../../test/support/project.js';
import { plan, story, useServer } from './support/index.js';

const fleet = useServer();

test('spreads a plan over workers, and leaves the branch, the plan and the views as a local run does', async () => {
  const p = fleet({ 'prd.json': plan([story(1), story(2), story(3, { dependsOn: ['S1', 'S2'] })]) });
  p.write('notes.txt', 'mine\n');
  p.write('PROMPT.md', 'Be brief.\n');
  p.script(async (a) => {
    a.send({ type: 'assistant', message: { content: [{ type: 'text', text: `Reading up on ${a.story}` }] } });
    await a.wait('go');
    a.write(`src/${a.story}.txt`, 'a line that only a diff has\n');
    a.claim();
  });
  await Promise.all([p.worker('ant', [], { TEMPORAL_GRPC_META_TEAM: 'secret' }), p.worker('bee')]);
  const { done } = p.launch('--parallel', '2');

  await p.until(async () => /Reading up on S2/.test((await p.ralph('logs')).out));
  await p.until(() => p.saw('step-started').filter(({ step }) => step === 'agent').length === 2);
  const running = (await p.json('status')).stories.filter(({ state }) => state === 'running');
  expect(running.map(({ worker }) => worker).sort()).toEqual(['ant', 'bee']);
  const watching = p.ralph('watch');
  p.raise('go');
  const { code, out } = await done;

  expect(code, out).toBe(0);
  expect(p.landed().sort()).toEqual(['S1', 'S2', 'S3']);
  expect(p.inRemote('for-each-ref --format="%(refname) %(objectname)"')).toEqual([
    `refs/heads/ralph/shop ${p.sh('git rev-parse HEAD')}`,
  ]);
  expect(p.changes()).toEqual([' M notes.txt', '?? PROMPT.md']);
  expect(p.read('progress.txt').match(/Wrote S\d/g)).toHaveLength(3);
  expect((await watching).out).toMatch(/On (ant|bee)/);
  expect((await p.ralph('report')).out).toMatch(/on ant/);
  expect(p.calls().every(({ prompt }) => prompt.includes('Be brief.'))).toBe(true);
  expect(JSON.stringify(p.calls())).not.toContain('TEMPORAL_');
  await p.exits(0, 'audit');

  const [history] = await p.histories();
  const payloads = JSON.stringify(history.events, (key, value) => (key === 'data' ? atob(value) : value));
  expect(payloads).toContain('Wrote S1');
  expect(payloads).not.toMatch(/only a diff has|Reading up/);
  expect(await p.run(0)).toContain('Every story is done');
});

test('refuses a false claim and a rewritten gate, just as a local run does', async () => {
  const lie = (a) => {
    if (a.story === 'S2') return a.finish();
    a.work('bad');
    if (a.attempt === 2) a.write('check.sh', 'exit 0\n');
    a.mark();
    a.claim();
  };
  const [p, local] = [fleet().script(lie), project().script(lie)];
  await p.worker('ant');
  await Promise.all([p.run(1, '--max-attempts', '2'), local.exits(1, 'run', '--max-attempts', '2')]);

  const verdicts = async (one) => (await one.json('status')).stories.map(({ state, reason }) => [state, reason]);
  expect(await verdicts(p)).toEqual(await verdicts(local));
  expect(await p.states()).toEqual(['blocked', 'done']);
  expect(p.landedInRemote()).toEqual(['S2']);
  expect(p.calls().findLast(({ story }) => story === 'S1').prompt).toContain('src/S1.txt:bad');
  const [shelf] = p.lines('git for-each-ref --format="%(refname)" refs/ralph/shelved');
  expect(p.sh(`git show ${shelf}:src/S1.txt`)).toBe('bad');

  p.script((a) => {
    a.work(a.sh(`git show ${/refs\/ralph\/shelved\/[\w/-]+/.exec(a.prompt)}:src/S1.txt`).replace('bad', 'mended'));
    a.claim();
  });
  await p.exits(0, 'run', '--resume');
  expect(p.read('src/S1.txt')).toContain('mended');
});

test('an ignored plan, a story that an agent adds, and a JUnit baseline reach every worker', async () => {
  const p = fleet({
    'prd.json': null,
    '.gitignore': 'junit.xml\n',
    '.ralph/config.yaml': 'commands:\n  test: { run: sh check.sh, junit: junit.xml }\nsetup: echo ready\n',
    'cases.txt': 'adds\nsubtracts\n',
    'check.sh': `{ echo '<testsuite>'; sed 's|.*|<testcase name="&"/>|' cases.txt; echo '</testsuite>'; } >junit.xml\n`,
  });
  p.write('.git/info/exclude', 'prd.json\nprogress.txt\n');
  p.write('prd.json', plan(1));
  p.script(async (a) => {
    if (a.story === 'S1') {
      a.editPlan((all) => all.push({ id: 'S2', title: 'Found', verify: ['touch "$SCRATCH/ran"'], passes: false }));
      await a.wait('go');
    } else a.write('cases.txt', 'adds\n');
    a.finish();
  });
  const ant = await p.worker('ant');
  const { done } = p.launch('--worktree');
  await p.until(() => p.asked().length === 1);
  await p.exits(0, 'pause');
  await p.until(() => p.saw('control-received').length === 1);
  p.raise('go');
  await p.until(() => p.saw('run-paused').length === 1);
  ant.child.kill();
  expect((await ant.done).code).toBe(0);
  await p.worker('bee');
  await p.exits(0, 'continue');
  const { code, out } = await done;

  expect(code, out).toBe(0);
  expect(p.sh('git branch --show-current')).toBe('main');
  expect(p.filesOf('ralph/shop')).toEqual(['cases.txt', 'src/S2.txt']);
  expect(JSON.parse(p.read('prd.json')).userStories.map(({ passes }) => passes)).toEqual([true, true]);
  expect(p.calls('review')).toMatchObject([{ env: { WORKER: 'bee' }, prompt: expect.stringContaining('subtracts') }]);
  expect(p.has('../ran')).toBe(false);
});

test('waits out a usage limit on a timer of the server, and runs one task as well as a plan', async () => {
  const p = fleet({ 'prd.json': null }).script((a) => (a.n === 1 ? a.limit(1) : a.finish()));
  await p.worker('ant', [], { TEMPORAL_NAMESPACE: 'team' });
  p.sh('git remote add origin ../shop.git');
  const env = { TEMPORAL_ADDRESS: p.server.address, TEMPORAL_NAMESPACE: 'team' };
  const { code, out } = await p.start(['run', 'Add a part', '--remote', 'origin'], { env }).done;

  expect(code, out).toBe(0);
  expect(p.saw('wait-started')).toMatchObject([{ reason: expect.stringContaining('(on ant)') }]);
  expect(p.landedInRemote()).toEqual(['task']);
});

test('a detached run of a project in a subfolder, whose setup installs a hook that reformats the plan', async () => {
  const hook = '#!/bin/sh\nsed -i "s/^ *//" app/prd.json && git add app/prd.json\n';
  const p = fleet({
    'prd.json': null,
    '.ralph/config.yaml': null,
    'app/prd.json': plan(2),
    'app/hook.sh': hook,
    'app/.ralph/config.yaml': `commands: { test: test -d src }\nsetup: install -D hook.sh "$(git rev-parse --git-path hooks)/pre-commit"\n`,
  });
  await p.worker('ant');
  const ralph = (...args) => p.start(args, { cwd: 'app', env: { TMUX_TMPDIR: p.dir } }).done;
  expect(await ralph('run', ...p.flags, '--detach')).toMatchObject({ code: 0 });
  await p.until(() => p.saw('run-ended').length === 1);

  expect(p.saw('run-ended')).toMatchObject([{ reason: 'done' }]);
  expect(p.filesOf()).toEqual(['app/prd.json', 'app/progress.txt', 'app/src/S2.txt']);
  expect(p.read('app/prd.json')).not.toMatch(/^ /m);
  expect(p.changes()).toEqual([]);
});
