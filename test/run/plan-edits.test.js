// The user saves the plan at any moment of a run, and commands change it side by side.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ChangedMeanwhile } from '../../src/core/changed-meanwhile.ts';
import { LocalPlanStore } from '../../src/plan-store/local.ts';
import { CONFIG, plan, project, story } from '../support/project.js';
import { doing, gated, ONCE, oneStory } from './support.js';

/** Shell that waits for the test the first time, and then exits with `code`. */
const waitOnce = (code) =>
  `[ -e "$SCRATCH/go.flag" ] || { touch "$SCRATCH/here.flag"; until [ -e "$SCRATCH/go.flag" ]; do sleep 0.05; done; exit ${code}; }`;
const storiesOf = (p) => JSON.parse(p.read('prd.json')).userStories;
const kept = async (p) => (await p.json('report')).keptAside;
const commandOf = ({ restore }) => restore.split(' ').slice(1);

/** Runs, and saves the plan that `edit` returns once something waits. */
async function saving(p, edit, ...flags) {
  const run = p.start(['run', ...flags]);
  await p.wait('here');
  p.write('prd.json', edit(storiesOf(p)));
  p.raise('go');
  return (await run.done).code;
}

const waits = async (a) => {
  a.raise('here');
  await a.wait('go');
  if (a.role === 'review') a.verdict('PASS');
  else a.finish();
};

test.each([
  [0, []],
  [1, []],
  [1, ['--parallel', '2']],
])('a plan that is saved during a hook that exits %i stands %j', async (code, flags) => {
  const p = oneStory();
  p.hook('pre-commit', waitOnce(code));
  const edit = (all) => plan([...all, story(2, { verify: ['test -f src/S2.txt'] })], { description: 'Mine' });
  expect(await saving(p, edit, ...flags)).toBe(0);
  expect(p.landed().sort()).toEqual(['S1', 'S2']);
  expect(JSON.parse(p.read('prd.json'))).toMatchObject({
    description: 'Mine',
    userStories: [{ passes: true }, { passes: true, verify: ['test -f src/S2.txt'] }],
  });
  expect([p.read('progress.txt').match(/S1: Part 1/g).length, await kept(p)]).toEqual([1, []]);
});

test('a version that was opened before the mark does not reopen the story', async () => {
  const p = oneStory();
  p.hook('pre-commit', waitOnce(0));
  expect([await saving(p, () => plan(2)), p.asked()]).toEqual([0, ['S1', 'S2']]);
});

test('a hook cannot finish the plan', async () => {
  const p = project();
  p.hook('pre-commit', "sed 's/false/true/' prd.json > .git/marked && cat .git/marked > prd.json");
  await p.exits(0, 'run');
  expect([p.landed(), (await kept(p)).length]).toEqual([['S1', 'S2'], 1]);
});

test.each([
  ['the agent', () => project().script(waits), []],
  ['a gate', () => project({ ...gated('sh slow.sh'), 'slow.sh': `[ ! -d src ] || ${waitOnce(0)}\n` }), []],
  ['a reviewer', () => project().script(undefined, waits), ['--review', 'always']],
])('of an edit while %s runs, a new story is built, and the rest can be applied later', async (_, make, flags) => {
  const p = make();
  const edit = ([first, second]) => plan([first, { ...second, description: 'In blue' }, story(3)]);
  expect([await saving(p, edit, ...flags), p.landed()]).toEqual([0, ['S1', 'S2', 'S3']]);
  expect(await p.exits(0, 'report')).toMatch(/Needs you.*changed the description of S2.*ralph story apply/s);

  p.write('prd.json', p.read('prd.json').replace('"shop"', '"store"'));
  await p.exits(0, ...commandOf((await kept(p))[0]));
  expect(JSON.parse(p.read('prd.json'))).toMatchObject({
    project: 'store',
    userStories: [{ passes: true }, { passes: true, description: 'In blue' }, { passes: true }],
  });
  expect(await kept(p)).toEqual([]);
});

test('a live run applies a kept edit, without the claim that came with it', async () => {
  const p = project().script(async (a) => {
    if (a.n === 1) {
      a.editPlan((all) => Object.assign(all[1], { description: 'In blue' }));
      a.mark();
      return a.work('bad') ?? a.claim();
    }
    a.raise('here');
    await a.wait('go');
    return a.n === 2 ? a.say('Not yet.') : a.finish();
  });
  const run = p.start(['run']);
  await p.wait('here');
  await p.exits(0, ...commandOf((await kept(p))[0]));
  p.raise('go');
  expect([(await run.done).code, p.landed(), await kept(p)]).toEqual([0, ['S1', 'S2'], []]);
  expect(p.calls().at(-1).prompt).toContain('In blue');
});

test('an edit beside the stories is kept, and stays kept where it no longer fits', async () => {
  const p = oneStory().script(waits);
  await saving(p, (all) => plan(all, { project: 'mine' }));
  p.write('prd.json', p.read('prd.json').replace('"shop"', '"store"'));
  expect(await p.exits(2, ...commandOf((await kept(p))[0]))).toContain('in the same places');
  expect([p.read('prd.json'), (await kept(p)).length]).toEqual([expect.stringContaining('store'), 1]);
});

test.each([
  ['a mark and a note', `Object.assign(all[0], { passes: true, notes: 'Easy' })`, []],
  ['anything in a worktree', `all[0].description = 'Less'`, ['--worktree']],
])('%s is not kept aside', async (_, edit, flags) => {
  const p = oneStory().script(`(a) => { a.editPlan((all) => { ${edit}; }); a.finish(); }`);
  await p.exits(0, 'run', ...flags);
  expect(await kept(p)).toEqual([]);
});

test("nor is a mark in the agent's own word", async () => {
  const p = oneStory({}, { passes: undefined, status: 'todo' }).script((a) => {
    a.editPlan((all) => Object.assign(all[0], { status: 'completed' }));
    a.finish();
  });
  await p.exits(0, 'run');
  expect(await kept(p)).toEqual([]);
});

test('an edit of config.yml during an iteration is undone, and can be brought back', async () => {
  const p = oneStory({ '.ralph/config.yaml': null, '.ralph/config.yml': CONFIG });
  await p.script(doing('echo "model: mine" >> .ralph/config.yml')).exits(1, ...ONCE);
  expect(p.read('.ralph/config.yml')).toBe(CONFIG);
  p.sh((await kept(p))[0].restore);
  expect([p.read('.ralph/config.yml'), await kept(p)]).toEqual([`${CONFIG}model: mine\n`, []]);
});

test('a save between reading and writing is not overwritten', async () => {
  const p = project({}, { git: false });
  const store = new LocalPlanStore({ project: { root: p.root }, settings: { planFile: 'prd.json' } });
  const mark = (id, saved) => (files) => {
    if (saved.length > 0) fs.writeFileSync(p.at('prd.json'), saved.pop());
    return { plan: files.plan.mark(id, 'done') };
  };
  const { plan: marked } = await store.update(mark('S1', [plan(3)]));
  expect(storiesOf(p).map(({ passes }) => passes)).toEqual([true, false, false]);
  await expect(store.update(mark('S2', [plan(4)]), 'agent', { plan: marked.bytes })).rejects.toThrow(ChangedMeanwhile);
  expect(p.read('prd.json')).toBe(plan(4));
});

test.each([true, false])('commands at once all take effect (git: %s)', async (git) => {
  const p = project({}, { git });
  const names = ['a', 'b', 'c'];
  const commands = names.flatMap((name) => [
    ['story', 'add', `New ${name}`],
    ['add-rule', `Rule ${name}`],
  ]);
  await Promise.all([...commands, ['story', 'done', 'S1']].map((args) => p.exits(0, ...args)));
  expect(storiesOf(p).map(({ id, passes }) => `${id} ${passes}`)).toEqual(
    [1, 2, 3, 4, 5].map((n) => `S${n} ${n === 1}`),
  );
  expect([p.read('.ralph/config.yaml').match(/Rule/g).length, p.has('.ralph/state')]).toEqual([3, false]);
});

test('a story that is added as a run starts is built', async () => {
  const p = oneStory().script(waits);
  const run = p.start(['run']);
  await p.exits(0, 'story', 'add', 'More');
  p.raise('go');
  expect([(await run.done).code, p.landed()]).toEqual([0, ['S1', 'S2']]);
});
