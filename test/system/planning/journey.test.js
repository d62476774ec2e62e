import { expect, test, vi } from 'vitest';
import { fenced, PRD, QUESTIONS, story, workshop } from '../../planning/support.js';
import { openTerminal } from './terminal.js';

const FILE = 'tasks/prd-auth.md';
const PLAN = fenced({
  userStories: [story('US-001'), story('US-002', { dependsOn: ['US-001'], verify: ['test -f US-002.txt'] })],
});

test('four commands lead from a repository to landed commits, in a terminal as narrow as a phone', async () => {
  const shop = workshop({ Makefile: 'test:\n\ttest -f Makefile\n' });
  shop.link('make');
  shop.script(QUESTIONS, `<prd>\n${PRD}\n</prd>`, 'Let me think about that.', PLAN);
  const terminal = await openTerminal(shop, { columns: 50 });

  terminal.start('ralph init');
  await terminal.answer('Try this gate', '');
  await terminal.answer('Commit the 10 files', 'maybe');
  await terminal.answer('Answer y or n', 'y');
  await terminal.ended(0);

  terminal.start('ralph prd create auth "Add email and password login"');
  await terminal.answer('Answer like', '1A 2F');
  await terminal.answer('no option F', '1A 2C');
  await terminal.ended(0);
  expect(shop.read(FILE)).toContain('- Where is the session? In Redis');

  terminal.start(`ralph prd convert ${FILE}`);
  await terminal.answer('Write prd.json', '');
  await terminal.answer(`Commit ${FILE}`, '');
  await terminal.ended(0);

  terminal.start('ralph run');
  await vi.waitUntil(() => shop.git('log', '-1', '--format=%s').includes('US-002'), 60_000);
  await terminal.ended(0);
  expect(shop.git('log', '--format=%s', 'ralph/auth').split('\n')).toEqual([
    'feat: [US-002] - Build US-002',
    'feat: [US-001] - Build US-001',
    'docs: plan prd-auth.md',
    'chore: set up Ralph',
    'start',
  ]);
  expect(shop.git('log', '-1', '--format=%b')).toContain('test=pass');
  expect(shop.git('status', '--porcelain')).toBe('');
  expect(shop.plan().userStories.map(({ passes }) => passes)).toEqual([true, true]);
});

test('Ctrl+C, Ctrl+D and a no each leave every file intact', async () => {
  const shop = workshop({
    [FILE]: PRD,
    'prd.json': { userStories: [story('OLD-1')] },
    Makefile: 'test:\n\ttest -f Makefile\n',
  });
  const mess = 'echo mess > prd.json; echo mess > new.txt';
  shop.script({ sh: mess, say: QUESTIONS }, { sh: `${mess}; : > ../started; sleep 600` }, PLAN);
  const terminal = await openTerminal(shop);
  async function leaveWith(key, code) {
    terminal.press(...key);
    await terminal.ended(code);
    expect(shop.git('status', '--porcelain')).toBe('');
  }

  terminal.start('ralph init');
  await terminal.asked('Try this gate');
  await leaveWith(['C-c'], 130);

  terminal.start('ralph prd create auth');
  await terminal.answer('exists', 'y');
  await terminal.answer('What should it do', 'Let people sign in');
  await terminal.asked('Answer like');
  await leaveWith(['C-d'], 130);
  expect(shop.prompts()[0]).toContain('Let people sign in');

  terminal.start(`ralph prd convert ${FILE}`);
  await vi.waitUntil(() => shop.exists('../started'), 60_000);
  await leaveWith(['C-c'], 130);

  terminal.start(`ralph prd convert ${FILE}`);
  await terminal.asked('not finished: 1 of 1 open.\\s+Archive the present');
  await leaveWith(['n', 'Enter'], 1);
});
