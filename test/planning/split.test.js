import { expect, test, vi } from 'vitest';
import { fenced, PRD, story, workshop } from './support.js';

const PARTS = fenced({ userStories: [story('one'), story('two'), story('three', { dependsOn: ['two'] })] });
const split = (shop, ...args) => shop.ralph(['story', 'split', ...args]);

test('tells the agent why the attempts failed, and puts the parts in the place of the story', async () => {
  const userStories = [
    story('US-1', { verify: ['echo "no such col""umn"; exit 1'] }),
    story('US-2', { dependsOn: ['US-1'] }),
  ];
  const shop = workshop({ 'prd.json': { userStories } });
  shop.script(fenced({ userStories: [story('one')] }), PARTS);
  expect((await shop.ralph(['run', '--max-attempts', '1'])).code).toBe(1);
  expect((await split(shop, 'us-1', 'schema', 'first')).code).toBe(0);

  expect(shop.prompts()[0]).toMatch(/<failure>.*no such column.*<\/failure>.*The user says: schema first.*- US-2: /s);
  expect(shop.prompts()[1]).toContain('at least two parts');
  expect(shop.plan().userStories).toMatchObject([
    { id: 'US-1a', title: 'Build one' },
    { id: 'US-1b' },
    { id: 'US-1c', dependsOn: ['US-1a', 'US-1b'], verify: userStories[0].verify },
    { id: 'US-2', dependsOn: ['US-1a', 'US-1b', 'US-1c'] },
  ]);
});

test.each([
  ['plan.md', PRD, 'US-001', ['US-001a', 'US-001b', 'US-001c', 'US-002']],
  ['plan.md', '- [ ] Build the login page\n- [ ] Build the logout page\n', '1', ['1', '2', '3', '4']],
])('splits a story of a Markdown plan %#', async (file, text, id, ids) => {
  const shop = workshop({ [file]: text });
  shop.script(PARTS);
  await split(shop, id);
  const { stories } = await shop.json('status');
  expect(stories.map((each) => each.id)).toEqual(ids);
  expect(stories[2].title).toBe('Build three');
});

test('refuses a story that is done or unknown before it calls the agent', async () => {
  const shop = workshop({ 'prd.json': [story('A', { passes: true })] });
  shop.script(PARTS);
  expect([(await split(shop, 'A')).code, (await split(shop, 'B')).code, shop.prompts()]).toEqual([2, 2, []]);
});

test("during a run it leaves that agent's work alone, and what would disturb the run is refused", async () => {
  const wait = ': > ../waiting; until test -f ../go; do sleep 0.1; done';
  const shop = workshop({
    'prd.json': { userStories: [story('US-1', { verify: [wait] }), story('US-2')] },
    'notes.md': PRD,
  });
  shop.script({ sh: 'rm -f US-1.txt notes.md', say: PARTS });
  const running = shop.ralph(['run']);
  await vi.waitUntil(() => shop.exists('../waiting'), 30_000);

  expect((await split(shop, 'US-2')).code).toBe(0);
  for (const args of ['story split US-1', 'add-rule x', 'prd convert notes.md --no-agent']) {
    expect((await shop.ralph(args.split(' '))).code).toBe(2);
  }
  shop.write({ '../go': '' });
  expect((await running).code).toBe(0);
  expect(shop.git('ls-files', 'US-*', 'notes.md').split('\n')).toEqual([
    'US-1.txt',
    'US-2a.txt',
    'US-2b.txt',
    'US-2c.txt',
    'notes.md',
  ]);
});
