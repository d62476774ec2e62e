// One night, and the report on it after all that people do to a branch.
import fs from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listPlans } from '../../src/app/planning/list.ts';
import { propose } from '../../src/app/pr/index.ts';
import { commitDetail } from '../../src/app/views/commit-detail.ts';
import { report } from '../../src/app/views/report.ts';
import { status } from '../../src/app/views/status.ts';
import { storyDetail } from '../../src/app/views/story-detail.ts';
import { findStoryLog } from '../../src/app/views/story-log.ts';
import { openProject } from '../../src/config/project.ts';
import { reportRows } from '../../src/tui/report.ts';
import { plan, project, story } from '../support/project.js';
import { Scratch } from '../support/scratch.js';
import { textOf } from './story.js';

let night;

beforeAll(async () => {
  night = new Scratch({
    'prd.json': plan(3, { description: 'Sell parts online. Nothing is shipped yet.' }),
    'tasks/prd-shop.md': '# PRD: Shop\n\n- [ ] Part 1\n- [ ] Part 2\n',
  });
  night.hook('commit-msg', '! grep -qE "a forbidden word|^Story: Fix the typo" "$1"');
  night.script((a) => {
    if (a.story === 'S3') return a.say('<promise>BLOCKED: Which carrier?</promise>');
    a.write(`src/${a.story}-${a.attempt}.txt`, 'good\n');
    if (a.n === 1) a.write('package.json', '{"dependencies": {"@acme/pad": "^1"}}\n');
    const words = a.story === 'task' ? 'a forbidden word' : `Built ${a.story}. Closes #7`;
    a.say(`${words}\n<caveat>Try ${a.attempt} of ${a.story} is untried</caveat>\n<promise>DONE</promise>`);
  });
  await night.exits(1, 'run');
  night.commit({ 'notes.txt': 'mine\n' }, 'My own change');
  await night.exits(0, 'story', 'retry', 'S1', 'One more thing');
  await night.exits(1, 'run');
  await night.exits(0, 'run', 'Fix the typo');
}, 120_000);
afterAll(() => night.remove());

/** A copy of the night, after a shell script. */
async function after(script = ':', folder = '.') {
  const p = project({}, { empty: true });
  fs.cpSync(night.root, p.root, { recursive: true });
  p.sh(script);
  const opened = await openProject(p.at(folder));
  const found = await report(opened);
  const by = Object.fromEntries(found.landed.map((one) => [one.id, one]));
  return { p, opened, found, by, hashes: p.lines(`git -C ${folder} rev-list HEAD`) };
}

const MAIN_MOVES = 'git switch -q main && echo x > other && git add other && git commit -qm later';
const S1 = {
  attempts: 2,
  costUsd: 2,
  flags: ['new dependency in package.json: @acme/pad ^1'],
  caveats: [1, 2].map((n) => ({ by: 'agent', text: `Try ${n} of S1 is untried` })),
  summaries: ['Built S1. Closes #7'],
  criteria: [{ text: 'src/S1.txt says good', state: 'not-shown' }],
};
const FILES = ['package.json', 'src/S1-1.txt', 'src/S1-2.txt'];

test('the report covers every run and every commit, and so does the pull request', async () => {
  const { p, opened, found, by } = await after();
  expect(found).toMatchObject({
    ...{ project: 'shop', branch: 'ralph/shop', done: 3, total: 4, mergedInto: null },
    effort: { runs: 3, iterations: 6, costUsd: 6, costPartial: false },
    concerns: [{ id: 'S3', reason: 'Which carrier?' }],
  });
  expect(found.commits.map(({ stories }) => stories.join())).toEqual(['S1', 'S2', '', 'S1', 'task']);
  expect(by.S1).toMatchObject({ ...S1, files: FILES, commits: [0, 3].map((at) => found.commits[at].commit) });
  // The hook refused this one's body.
  expect([p.git('log', '-1', '--format=%b'), by.task.summaries]).toEqual([
    expect.stringMatching(/^Ralph-Story/),
    ['a forbidden word'],
  ]);

  const { title, body } = await propose(opened, { dryRun: true });
  expect(title).toBe('Sell parts online');
  expect(body()).toMatch(/shipped yet.*\$6\.00.*Needs you.*carrier.*Read first.*pad.*Landed.*Built S1.*My own change/s);
  expect(body() + p.git('log', '--format=%B')).not.toMatch(/#7|@acme/);
  const { diff, earlierDiffs } = await storyDetail(opened, 'S1');
  expect([...earlierDiffs, diff].map(({ commit }) => commit)).toEqual(by.S1.commits);
  expect((await commitDetail(opened, found.commits[2].commit)).files).toMatchObject([{ path: 'notes.txt' }]);
  await expect(commitDetail(opened, 'main')).rejects.toThrow('does not have this commit');
});

test('tasks with one title are listed apart', async () => {
  const again = 'git log -1 --format=%B | sed "s/^Ralph-Run: /&$n/" | git commit -q --allow-empty --no-verify -F -';
  const { found } = await after(`for n in 1 2; do ${again}; done`);
  expect(found.landed.filter(({ id }) => id === 'task').map(({ commits }) => commits.length)).toEqual([1, 1, 1]);
});

test.each([
  ['a clone', 'git clone -q . ../clone'],
  ['a clone of that branch alone', 'git clone -q --single-branch . ../clone'],
  ['a clone that is on main', 'git clone -q -b main . ../clone'],
])('%s has it from the commits', async (_, script) => {
  const { found, by } = await after(script, '../clone');
  expect(found).toMatchObject({ branch: 'ralph/shop', done: 3, total: 4, unverified: [], open: ['S3'] });
  expect(found.effort).toMatchObject({ runs: 3, costUsd: 3, costPartial: true });
  expect([found.commits.length, by.task.title]).toEqual([5, 'Fix the typo']);
  expect(by.S1).toMatchObject({ ...S1, files: FILES });
});

test.each([
  ['a rebase', `${MAIN_MOVES} && git switch -q ralph/shop && git rebase -q main`],
  ['an amend', 'git commit -q --amend -m Reworded'],
  [
    'a squash with the messages',
    'git log --reverse --format=%B main.. > ../m && git reset -q --soft main && git commit -qF ../m',
  ],
  ['a squash without them', 'git reset -q --soft main && git commit -qm Everything'],
])('after %s, it names the commits that there are', async (_, script) => {
  const { opened, found, by, hashes } = await after(script);
  expect([Object.keys(by).sort(), found.effort.costUsd]).toEqual([['S1', 'S2', 'task'], 6]);
  expect(by.S1).toMatchObject(S1);
  expect(FILES).toEqual(expect.arrayContaining(by.S1.files));
  const named = [...found.landed, ...(await status(opened)).stories.slice(0, 2)];
  for (const { commit } of named) expect(hashes).toContain(commit);
});

test('a reverted story has not landed, also after a rebase', async () => {
  const { found, by } = await after(
    `git revert --no-edit HEAD && ${MAIN_MOVES} && git switch -q ralph/shop && git rebase -q main && rm -r .git/ralph`,
  );
  expect([Object.keys(by).sort(), found.commits.at(-2).reverted]).toEqual([['S1', 'S2'], true]);
});

test.each([
  ['a merge', 'git merge -q --no-edit ralph/shop'],
  ['a squash merge', 'git merge -q --squash ralph/shop && git commit -qm Shop'],
  ['a rebase merge', 'git cherry-pick main..ralph/shop'],
  [
    'a squash merge and a deleted branch',
    'git merge -q --squash ralph/shop && git commit -q --no-edit && git branch -D ralph/shop',
  ],
])('after %s, nothing is to be sent back', async (_, merge) => {
  const { opened, found, by } = await after(`${MAIN_MOVES} && ${merge}`);
  expect([found.mergedInto, (await status(opened)).mergedInto, by.S1.caveats]).toEqual(['main', 'main', S1.caveats]);
  expect(textOf(reportRows(found, { width: 80, address: (text) => text }, 0))).not.toContain('story reject');
  expect(await listPlans(opened)).toMatchObject([
    { done: 2, total: 3 },
    { file: 'tasks/prd-shop.md', done: 2 },
  ]);
});

test('a second plan inherits nothing through its ids, and the first stays in the report', async () => {
  const { p, opened } = await after();
  p.commit({ 'prd.json': plan([story(1, { title: 'Refunds', acceptanceCriteria: ['Money goes back'] })]) }, 'Next');
  expect((await findStoryLog(opened, 'S1')).runs.size).toBe(0);
  expect((await findStoryLog(opened, 'S2')).runs.size).toBe(1);
  const { landed, open } = await report(opened);
  expect([landed.find(({ id }) => id === 'S1'), open]).toMatchObject([{ title: 'Part 1', former: true }, ['S1']]);
  expect(await listPlans(opened)).toMatchObject([{ done: 0 }, { done: 2 }]);
});
