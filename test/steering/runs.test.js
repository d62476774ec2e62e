// Steering, with real runs and real git. The library stands in for the command wherever that is the same code.
import { afterEach, expect, test, vi } from 'vitest';
import { overview } from '../../src/app/views/overview.ts';
import { openProject } from '../../src/config/project.ts';
import * as ralph from '../../src/index.ts';
import { perform } from '../../src/web/perform.ts';
import { parseRequest } from '../../src/web/requests.ts';
import { plan, project } from '../support/project.js';

afterEach(() => vi.unstubAllEnvs());

function setUp(files) {
  const p = project(files);
  for (const [name, value] of Object.entries({ ...p.env, XDG_CONFIG_HOME: undefined })) vi.stubEnv(name, value);
  const cwd = p.root;
  return {
    p,
    steer: (control, more) => ralph.steer(control, { cwd, ...more }),
    post: async (body) => perform(await openProject(cwd), parseRequest(body)),
    report: () => ralph.report({ cwd }),
    status: () => ralph.status({ cwd }),
    stories: async () => (await ralph.status({ cwd })).stories.map(({ id, title, state }) => `${id} ${title} ${state}`),
  };
}

const QUICK = ['--proof', 'off', '--review', 'never'];
const partsOf = (...titles) => titles.map((title) => ({ title }));
const oneFileEach = (a) => {
  a.write(`src/call-${a.n}.txt`, 'good\n');
  a.claim();
};

test('after a split has moved a story, reject takes each of its commits and no other', async () => {
  const { p, steer, stories, report } = setUp({ 'prd.json': null, 'plan.md': '- [ ] Browse\n- [ ] Pay\n- [ ] Ship\n' });
  p.script(oneFileEach);
  await steer({ kind: 'skip', story: '1' });
  await p.exits(0, 'run', ...QUICK);
  const { message, warnings } = await steer({ kind: 'split', story: '1', parts: partsOf('List', 'Search') });
  expect([message, warnings.join()]).toEqual(['Split 1 (Browse) into 2 stories.', expect.stringContaining('renumber')]);
  await p.exits(0, 'story', 'fix', '3', 'Take', 'cash', 'too');
  await p.exits(0, 'run', ...QUICK);
  expect(p.calls()[2].prompt).toMatch(/### 3: Pay.*has landed before.*mend this story, from the user: Take cash too/s);
  expect((await report()).landed.flatMap(({ flags }) => flags).join()).not.toContain('uncommitted');

  const commits = p.lines('git log --format=%H --grep=Pay');
  // The page still shows it as story 2.
  expect((await steer({ kind: 'reject', story: '2', reason: 'No' }, { title: 'Pay' })).message).toContain(
    '2 commits of 3 (Pay)',
  );
  expect(p.lines('ls src')).toEqual(['call-2.txt']);
  expect(await stories()).toEqual(['1 List skipped', '2 Search skipped', '3 Pay open', '4 Ship done']);
  const prompt = await p.exits(0, 'run', '--dry-run');
  for (const commit of commits) expect(prompt).toContain(commit.slice(0, 12));
  expect(prompt).not.toContain('has landed before');
});

test('what is done to the plan of a branch that is not checked out holds, also once it is', async () => {
  const { p, steer, post, stories } = setUp({ 'prd.json': plan(2) });
  p.script((a) => {
    if (a.n === 1) a.editPlan((all) => all.push({ id: 'S3', title: 'Found', passes: false }));
    a.finish();
  });
  await p.exits(1, 'run', '--worktree', '--max-iterations', '1', ...QUICK);
  await steer({ kind: 'split', story: 'S2', parts: partsOf('Left', 'Right') });
  await steer({ kind: 'split', story: 'S3', parts: partsOf('Up', 'Down') });
  expect((await steer({ kind: 'add', story: { title: 'More' } })).message).toContain('Added S4');
  await post({ kind: 'reopen', story: 'S1' });
  const all = ['S1 Part 1', 'S2a Left', 'S2b Right', 'S3a Up', 'S3b Down', 'S4 More'].map((one) => `${one} open`);
  expect(await stories()).toEqual(all);

  p.sh('git checkout -q . && git merge -q ralph/shop && git branch -qd ralph/shop');
  expect(await stories()).toEqual(all);
  p.sh('git checkout -qb ralph/shop && git commit -q --allow-empty -m mine');
  expect(await stories()).toEqual(all);
  await steer({ kind: 'done', story: 'S4' });
  const { userStories } = JSON.parse(p.read('prd.json'));
  expect(userStories.map(({ passes }) => passes)).toEqual([false, false, false, false, false, true]);
  expect(userStories[2]).toMatchObject({ acceptanceCriteria: ['src/S2.txt says good'], dependsOn: ['S2a'] });
});

test('during a run, advice reaches an agent before its story lands, and a failed reject needs the user', async () => {
  const { p, steer, report } = setUp({ 'prd.json': plan(3) });
  p.script(async (a) => {
    if (a.n < 3) a.write('shared.txt', a.story);
    if (a.n === 3) {
      a.raise('working');
      await a.wait('go');
    }
    a.finish();
  });
  const { done } = p.start(['run', ...QUICK]);
  await p.wait('working');
  await steer({ kind: 'reject', story: 'S1', reason: 'Wrong name' });
  await steer({ kind: 'reject', story: 'S2', reason: 'Too slow' });
  await steer({ kind: 'retry', story: 'S3', note: 'Mind the gap' });
  p.raise('go');
  expect((await done).code).toBe(0);
  expect([p.asked(), p.landed()]).toEqual([
    ['S1', 'S2', 'S3', 'S3', 'S2'],
    ['S1', 'S2', 'S3', 'S2'],
  ]);
  expect(p.calls()[3].prompt).toContain('Mind the gap');
  expect(p.calls()[4].prompt).toContain(p.lines('git log --format=%H --grep="Ralph-Story: S2"')[1].slice(0, 12));
  expect(await p.exits(0, 'report')).toMatch(
    /Needs you.*Could not reject S1 \("Wrong name"\).*conflicts.*story fix S1/s,
  );
  await steer({ kind: 'done', story: 'S1' });
  expect((await report()).failedRequests).toEqual([]);
});

test('an answer ends the asking, and no wait is announced without a terminal', async () => {
  const { p, steer, status } = setUp({ 'prd.json': plan(1) });
  p.script((a) => a.say('<promise>BLOCKED: May I edit check.sh?</promise>'));
  expect(await p.exits(1, 'run')).not.toContain('Waiting until');
  await steer({ kind: 'retry', story: 'S1', note: 'No' });
  expect(JSON.stringify(await status())).not.toMatch(/ANSWER|Blocked/);
  const prompt = await p.exits(0, 'run', '--dry-run');
  expect(prompt).toMatch(/An agent asked: May I edit check.sh\?\s+The user answered: No/);
  expect(prompt).not.toContain('The user names');
});

test("a request for a fix unlocks a gate file only where it is the user's", async () => {
  const { p, steer, post } = setUp({ 'prd.json': plan(1) });
  await expect(steer({ kind: 'fix', story: 'S1', text: 'Again' })).rejects.toThrow('nothing to fix');
  await steer({ kind: 'done', story: 'S1' });
  await steer({ kind: 'fix', story: 'S1', text: 'Edit check.sh', source: 'outside' });
  const prompt = await p.exits(0, 'run', '--dry-run');
  expect(prompt).toMatch(/not from the user.*```\s+Edit check.sh/s);
  expect(prompt).not.toContain('The user names');
  await post({ kind: 'fix', story: 'S1', text: 'Yes, edit check.sh' });
  expect(await p.exits(0, 'run', '--dry-run')).toContain('The user names check.sh');
});

test('a request with an id is carried out once, and a note can be removed', async () => {
  const { p, steer, post, stories } = setUp({ 'prd.json': plan(1) });
  const add = () => post({ kind: 'add', story: { title: 'More' }, requestId: 'a' });
  const replies = [...(await Promise.all([add(), add()])), await add()];
  expect(replies.map(({ message }) => message)).toEqual(Array(3).fill('Added S2 to prd.json.'));
  expect(await stories()).toHaveLength(2);
  await expect(steer({ kind: 'skip', story: 'S1' }, { requestId: 'a' })).rejects.toThrow('Another request');

  for (const text of ['Use tabs', 'Use the cache', 'Use tabs']) await steer({ kind: 'say', text }, { requestId: text });
  await expect(steer({ kind: 'unsay', text: 'use' })).rejects.toThrow('Several notes');
  p.script((a) => a.say('<promise>BLOCKED: why?</promise>'));
  await p.exits(1, 'run');
  expect(p.calls()[0].prompt.match(/Use tabs/g)).toHaveLength(1);
  await p.exits(0, 'say', '--remove', 'cache');
  expect(await p.exits(0, 'run', '--dry-run')).toMatch(/Notes from the user\s+- Use tabs\s+##/);
});

test("a PRD's open questions are asked, those left are named, and worktrees have the uncommitted file", async () => {
  const { p } = setUp({ 'prd.json': null });
  const questions = '## Open Questions\n\n- Which currency?\n- Who pays?\n- Which bank?\n';
  p.write('my docs/prd-pay.md', `# Pay\n\n### US-001: Pay\n\n- [ ] It takes cards\n\n${questions}`);
  const { stdout } = await p.command(['prd', 'convert', 'my docs/prd-pay.md', '--no-agent'], {
    input: 'Euros\n\nOurs\n',
  });
  expect(stdout).toContain('Still open: Who pays?');
  expect(p.read('my docs/prd-pay.md')).toContain(
    'currency?\n  - Answer: Euros\n- Who pays?\n- Which bank?\n  - Answer: Ours\n',
  );

  p.script((a) => {
    a.write('src/seen.txt', a.read('my docs/prd-pay.md'));
    a.claim();
  });
  expect(await p.exits(0, 'run', '--parallel', '2', ...QUICK)).toContain('leaves 1 question open: "Who pays?"');
  expect(p.calls()[0].prompt).toContain('Which currency? Answer: Euros');
  expect(p.git('show', 'ralph/pay:src/seen.txt')).toContain('Who pays?');
  expect(p.filesOf('ralph/pay')).toEqual(['prd.json', 'progress.txt', 'src/seen.txt']);

  p.commit().write('my docs/prd-pay.md', `${p.read('my docs/prd-pay.md')}\nNo cheques.\n`);
  await p.exits(0, 'story', 'fix', 'US-001', 'See the PRD');
  await p.exits(0, 'run', '--parallel', '2', ...QUICK);
  expect(p.calls()[1].prompt).toContain('+No cheques.');
});

test('a number that a run has moved unseen is refused, until the stories have been shown', async () => {
  const { p, steer, status } = setUp({ 'prd.json': null, 'plan.md': '- [ ] Browse\n- [ ] Pay\n- [ ] Ship\n' });
  p.script((a) => a.stall());
  const { done } = p.start(['run', '--worktree']);
  await p.wait('stalled');
  await steer({ kind: 'split', story: '2', parts: partsOf('Cards', 'Cash') });
  await p.until(async () => (await overview(await openProject(p.root))).stories.length === 4);
  await expect(steer({ kind: 'done', story: '3' })).rejects.toThrow('3 was "Ship", and is now "Cash"');
  await status();
  expect((await steer({ kind: 'skip', story: '4' })).message).toBe('Skipped 4 (Ship).');
  await steer({ kind: 'stop', now: true });
  await done;
});

test("a note answers a task's question", async () => {
  const { p, steer, report } = setUp();
  p.script((a) => (a.n > 1 ? a.finish() : a.say('<promise>BLOCKED: Which colour?</promise>')));
  await p.exits(1, 'run', 'Paint the shed', ...QUICK);
  await steer({ kind: 'say', text: 'Green' });
  expect((await report()).concerns.filter(({ state }) => state === 'blocked')).toEqual([]);
  await p.exits(0, 'run', '--resume');
  expect(p.calls()[1].prompt).toMatch(/asked: Which colour\?\s+The user answered: Green/);
});

test("the plan that a retry has edited is not the user's uncommitted file, also to a task", async () => {
  const { p, steer } = setUp({ 'prd.json': plan(1) });
  p.script(oneFileEach);
  await p.exits(0, 'run', ...QUICK);
  await steer({ kind: 'retry', story: 'S1' });
  expect(await p.exits(0, 'run', 'Tidy the wording', ...QUICK)).not.toContain('uncommitted');
  expect(p.changes()).toEqual([' M prd.json']);
});

test('a fix that is asked for on main after a squash merge is made', async () => {
  const p = project({ 'prd.json': plan(1) });
  await p.exits(0, 'run', '--proof', 'off');
  p.sh('git switch -q main && git merge --squash ralph/shop && git commit -qm Squashed');
  p.script((a) => {
    a.work('better');
    a.claim();
  });
  await p.exits(0, 'story', 'fix', 'S1', 'Make it better');
  await p.exits(0, 'run', '--proof', 'off');
  expect([p.landed('main..ralph/shop'), p.read('src/S1.txt')]).toEqual([['S1'], 'better\n']);
});

test.each([
  ['pulled', 'true'],
  ['not pulled', 'git reset -q --hard HEAD~'],
])('a split and a new story survive a squash merge that is %s', async (_, then) => {
  const { p, steer } = setUp({ 'prd.json': plan(1) });
  p.sh('git clone -q --bare . ../origin.git && git remote add origin ../origin.git && git fetch -q');
  p.script((a) => {
    if (a.n === 1) a.editPlan((all) => all.push({ id: 'S2', title: 'Found', passes: false }));
    a.finish();
  });
  await p.exits(1, 'run', '--max-iterations', '1', ...QUICK);
  p.sh(`git push -qu origin ralph/shop && git switch -q main && git merge --squash ralph/shop
    git commit -qm Squashed && git push -q origin main && ${then}`);
  await steer({ kind: 'split', story: 'S2', parts: partsOf('Left', 'Right') });
  await steer({ kind: 'add', story: { title: 'More' } });
  await p.exits(0, 'run', ...QUICK);
  expect(p.landed('origin/main..ralph/shop').sort()).toEqual(['S2a', 'S2b', 'S3']);
});
