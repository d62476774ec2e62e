import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { fenced, PRD, story, workshop } from './support.js';

const FILE = 'tasks/prd-auth.md';
const OLD = { branchName: 'ralph/old', userStories: [story('US-001', { passes: true }), story('US-002')] };
const answer = (...userStories) => fenced({ userStories });
const GOOD = answer(
  story('US-001'),
  story('US-002a', { dependsOn: ['US-001'], verify: 'test -f a' }),
  story('US-002b'),
);
const convert = (shop, ...flags) => shop.ralph(['prd', 'convert', FILE, ...flags]);
const states = (shop) => shop.plan().userStories.map(({ id, passes }) => [id, passes]);

describe('without an agent', () => {
  test('takes the stories as they are written', async () => {
    const shop = workshop({ [FILE]: `${PRD}\n## Quality Gates\n\n- \`npm run e2e\`\n` });
    shop.script(GOOD);
    expect((await shop.ralph(['prd', 'convert', 'prd-auth.md', '--no-agent'], { cwd: 'tasks' })).code).toBe(0);
    expect(shop.prompts()).toEqual([]);
    expect(shop.plan()).toMatchObject({
      branchName: 'ralph/auth',
      qualityGates: ['npm run e2e'],
      userStories: [
        { id: 'US-001', title: 'Store a hash', description: 'Add the column.', priority: 1, passes: false },
        {
          id: 'US-002',
          acceptanceCriteria: ['The file US-002.txt exists'],
          dependsOn: ['US-001'],
          notes: expect.stringContaining(FILE),
        },
      ],
    });
  });

  test('writes Markdown that keeps what is done, what is skipped and the gates', async () => {
    const userStories = [
      story('A', { passes: true }),
      story('B', { skipped: true }),
      story('C', { verify: ['test -f c'] }),
    ];
    const shop = workshop({ 'prd.json': { qualityGates: ['npm test'], userStories } });
    const { stdout } = await shop.ralph(['prd', 'convert', 'prd.json', '--output', 'plan.md']);
    expect(stdout).toContain('ralph run --prd plan.md');
    const back = await shop.json('prd', 'convert', 'plan.md', '--output', 'back.json');
    expect(back.stories).toMatchObject([
      { state: 'done' },
      { state: 'skipped' },
      { state: 'open', verify: ['test -f c'] },
    ]);
    expect(shop.plan('back.json').qualityGates).toEqual(['npm test']);
  });

  test('archives the plan that it replaces, where that is, with its progress', async () => {
    const shop = workshop({
      [FILE]: PRD,
      'ralph/prd.json': OLD,
      'ralph/progress.txt': '## Codebase Patterns\n- Keep me\n\n## US-001\nOld news\n',
    });
    const { file, archive } = await shop.json('prd', 'convert', FILE);
    expect([file, shop.exists('prd.json')]).toEqual(['ralph/prd.json', false]);
    expect(archive).toMatch(/^ralph\/archive\/\d{4}-\d\d-\d\d-old$/);
    expect(shop.plan(`${archive}/prd.json`)).toEqual(OLD);
    expect(shop.read(`${archive}/progress.txt`)).toContain('Old news');
    expect(shop.read('ralph/progress.txt')).toMatch(/^(?!.*Old news).*Keep me/s);
    expect(shop.plan(file).userStories.map(({ passes }) => passes)).toEqual([false, false]);
  });

  test('converting an edited PRD again reopens only what changed, and keeps the progress', async () => {
    const shop = workshop({ [FILE]: PRD });
    await convert(shop);
    shop.write({
      'prd.json': shop.read('prd.json').replaceAll('false', 'true'),
      'progress.txt': 'News\n',
      [FILE]: PRD.replace('US-002.txt', 'b.txt'),
    });
    expect((await convert(shop)).stdout).toContain('open again');
    expect(states(shop)).toEqual([
      ['US-001', true],
      ['US-002', false],
    ]);
    expect(shop.read('progress.txt')).toBe('News\n');
  });

  test.each([
    ['Just some thoughts.', [], 'leave out --no-agent'],
    ['', [], 'is empty'],
    ['%PDF-1.7', [], 'is not text'],
    [PRD.replace('**Description:** Add the column.', '**Depends on:** US-002'), [], 'is a cycle'],
    [PRD, ['--output', 'plan.txt'], '--output plan.md'],
  ])('bad input %# exits 2 and changes nothing', async (text, flags, message) => {
    const shop = workshop({ [FILE]: text, 'prd.json': OLD });
    expect(await convert(shop, '--no-agent', ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
    expect(shop.git('status', '--porcelain')).toBe('');
  });
});

describe('with an agent', () => {
  const MESS = 'echo mess > README.md; echo mess > prd.json; echo mess > new.txt; rm mine.txt';
  function busyShop() {
    const shop = workshop({ [FILE]: PRD, 'prd.json': OLD, 'README.md': 'Ours.' });
    shop.write({ 'mine.txt': 'Mine.' });
    return shop;
  }
  function expectIntact(shop) {
    expect(shop.git('status', '--porcelain')).toBe('?? mine.txt');
    expect(shop.read('mine.txt')).toBe('Mine.');
  }

  test("converts prose, shows the result, and discards the agent's edits", async () => {
    const shop = busyShop();
    shop.write({ [FILE]: 'People should be able to sign in.' });
    shop.script({ sh: MESS, say: GOOD.replace('"complexity": 2', '"passes": true') });
    const { code, stdout } = await convert(shop);
    expect(code).toBe(0);
    expect(stdout).toMatch(/US-002a: Build US-002a \(complexity 2; after US-001\)\n.*\nverify: test -f a/);
    expect(states(shop)).toEqual([
      ['US-001', false],
      ['US-002a', false],
      ['US-002b', false],
    ]);
    expect([shop.read('README.md'), shop.read('mine.txt'), shop.exists('new.txt')]).toEqual(['Ours.', 'Mine.', false]);
    const skill = fs.readFileSync(`${import.meta.dirname}/../../skills/ralph-convert/SKILL.md`, 'utf8');
    expect(shop.prompts()[0]).toContain(skill.slice(skill.indexOf('## Dependencies'), skill.indexOf('## The plan')));
  });

  test.each([
    ['{ "userStories": [', 'The JSON is not valid'],
    [answer({ id: 'US-001', title: 'x' }), 'userStories[0].acceptanceCriteria must be of type array'],
    [answer(story('US-001'), story('US-001', { dependsOn: ['X'] })), 'used twice.\n- US-001 depends on X'],
    [answer(story('US-001'), story('US-0020')), 'US-002 is missing'],
    [
      answer(story('US-001'), story('US-002', { complexity: 5, acceptanceCriteria: ['Works well'] })),
      'Split it.\n- US-002 has the criterion',
    ],
  ])('sends back bad answer %#', async (bad, problem) => {
    const shop = workshop({ [FILE]: PRD });
    shop.script(bad, GOOD);
    expect((await convert(shop)).code).toBe(0);
    expect(shop.prompts()).toEqual([expect.not.stringContaining(problem), expect.stringContaining(problem)]);
    expect(states(shop)).toHaveLength(3);
  });

  test('a flawed answer is kept, with a warning, where no better one comes', async () => {
    const shop = workshop({ [FILE]: PRD });
    shop.script(answer(story('US-001'), story('US-002', { complexity: 4 })), 'Sorry.');
    expect(await convert(shop)).toMatchObject({ code: 0, stdout: expect.stringContaining('! US-002 is rated 4') });
  });

  test("improves a plan in place, keeping what is done and the user's own checks", async () => {
    const shop = workshop({
      'prd.json': {
        ...OLD,
        userStories: [OLD.userStories[0], story('US-002', { verify: 'test -f mine', notes: 'Mine.' })],
      },
    });
    shop.script(GOOD);
    await shop.ralph(['prd', 'convert', 'prd.json']);
    expect(shop.plan()).toMatchObject({
      branchName: 'ralph/old',
      userStories: [
        { passes: true },
        { dependsOn: ['US-001'] },
        { verify: ['test -f mine'], notes: 'Mine.', dependsOn: ['US-002a'] },
      ],
    });
  });

  test.each([
    ['a malformed answer', { say: 'Sure!' }, 1, 3, 'no usable answer'],
    ['an echo of the prompt', { sh: 'printf %s "$PROMPT"' }, 1, 3, 'no JSON block'],
    ['a refusal', { say: '<promise>BLOCKED: no database</promise>' }, 1, 1, 'declined: no database'],
    ['a crash', { sh: 'exit 7' }, 3, 1, 'failed'],
  ])('%s leaves every file intact', async (_, { sh = ':', say }, code, calls, message) => {
    const shop = busyShop();
    shop.script({ sh: `${MESS}; ${sh}`, say });
    expect(await convert(shop, '--yes')).toMatchObject({ code, stderr: expect.stringContaining(message) });
    expect(shop.prompts()).toHaveLength(calls);
    expectIntact(shop);
  });

  test("an agent's commit is undone in a repository that has none, and an ignored plan is put back", async () => {
    const shop = workshop({ [FILE]: PRD, 'prd.json': OLD, '.gitignore': 'prd.json' }, { git: false });
    shop.git('init', '-q');
    shop.script({ sh: 'rm prd.json; git add -A; git commit -qm mess', say: '<promise>BLOCKED: no</promise>' });
    expect((await convert(shop)).code).toBe(1);
    expect([shop.git('branch'), shop.git('ls-files'), shop.plan()]).toEqual(['', '', OLD]);
  });

  test('a signal ends the agent and leaves every file intact', async () => {
    const shop = busyShop();
    shop.script({ sh: `${MESS}; : > ../started; sleep 600` });
    const running = convert(shop, '--yes');
    await vi.waitUntil(() => shop.exists('../started'), 30_000);
    running.child.kill('SIGTERM');
    expect((await running).code).toBe(143);
    expectIntact(shop);
  });
});

test('prd list shows each plan, and which one a run takes', async () => {
  const shop = workshop({ [FILE]: PRD, 'prd.json': OLD, 'prd-broken.json': '{', 'archive/old/prd.json': OLD });
  expect((await shop.json('prd', 'list')).plans).toEqual([
    { file: 'prd.json', isDefault: true, branch: 'ralph/old', total: 2, done: 1 },
    { file: 'prd-broken.json', isDefault: false, problem: expect.any(String) },
    { file: FILE, isDefault: false, branch: null, total: 2, done: 0 },
  ]);
  expect((await shop.ralph(['prd', 'list'])).stdout).toContain('* prd.json\n    1/2 done, on ralph/old');
});

test('prd lint reports a cycle as a finding, and exits 1', async () => {
  const userStories = [
    story('A', { dependsOn: ['B', 'Z'] }),
    story('B', { dependsOn: ['A'], acceptanceCriteria: ['Works well'] }),
  ];
  const shop = workshop({ 'prd.json': { userStories }, [FILE]: PRD });
  const { findings, warnings } = await shop.json('prd', 'lint');
  expect([findings.map(({ rule }) => rule), warnings]).toEqual([['cycle', 'unknown-dependency', 'vague-criteria'], []]);
  expect([(await shop.ralph(['prd', 'lint'])).code, (await shop.ralph(['prd', 'lint', '--prd', FILE])).code]).toEqual([
    1, 0,
  ]);
});
