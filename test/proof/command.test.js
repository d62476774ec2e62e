import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { GOOD, manifest, NODE_SHOP, nodeTest, PRICE, proofOf, WEAK, withWork } from './support.js';

const DIRECT = ['--test-command', 'node test/price.test.js'];
const withTest = (body) => withWork(NODE_SHOP, { 'src/price.js': PRICE, 'test/price.test.js': nodeTest(body) });

test('each kind of range takes the work that it names', async () => {
  const shop = withWork(NODE_SHOP, {});
  shop.git('checkout', '-qb', 'topic');
  shop.commit({ 'src/a.js': 'export const a = 1;\n' }).commit({ 'src/b.js': 'export const b = 1;\n' });
  shop.git('checkout', '-q', 'main');
  shop.commit({ 'src/on-main.js': 'export const m = 1;\n' }).git('checkout', '-q', 'topic');
  shop.write('src/c.js', 'export const c = 1;\n');
  const filesIn = async (...range) => (await proofOf(shop, ...range)).unnoticed.map(({ path }) => path[4]).join('');
  expect(await filesIn()).toBe('abc');
  expect(await filesIn('HEAD')).toBe('c');
  expect(await filesIn('main..topic')).toBe('ab');
  expect(await filesIn('main...')).toBe('ab');
  expect(await filesIn('HEAD~1^!')).toBe('a');
});

test('before the first commit, all is the work', async () => {
  const shop = project({}, { empty: true });
  shop.git('init', '-qb', 'main');
  shop.writeAll({ 'package.json': manifest(), 'src/price.js': PRICE, 'test/price.test.js': nodeTest(GOOD) });
  expect(await proofOf(shop, ...DIRECT)).toMatchObject({ ok: true, level: 'shown', hasUncommitted: true });
  expect(shop.git('for-each-ref')).toBe('');
});

test('a gap reads at 40 columns, in Markdown and in JSON, and the exit code is 1', async () => {
  const shop = withTest(WEAK);
  const narrow = await shop.command(['prove', ...DIRECT], { env: { COLUMNS: '40' } });
  expect(narrow.code).toBe(1);
  expect(narrow.stdout.split('\n').filter((line) => line.length > 40)).toEqual([]);
  expect(narrow.stdout.replace(/\s+/g, ' ')).toContain(
    'src/price.js:3 return total - 10; ! no test fails when `total - 10` gives another value Proof: partial',
  );
  expect(narrow.stderr).toContain('break 1 of 2');

  const markdown = await shop.command(['prove', '--markdown', ...DIRECT]);
  expect(markdown.stdout).toMatch(/^## Proof: partial\n\n.*\n\n- `src\/price.js:3`: no test fails when/);
  const { ok, unnoticed } = await proofOf(shop, ...DIRECT);
  expect({ ok, unnoticed }).toMatchObject({ ok: false, unnoticed: [{ line: 3, code: 'return total - 10;' }] });
});

test('a refactoring is held by the old tests', async () => {
  const shop = withWork(
    { ...NODE_SHOP, 'src/price.js': PRICE, 'test/price.test.js': nodeTest(GOOD) },
    { 'src/price.js': 'export const price = (sum) =>\n  sum < 100 ? sum : sum - 10;\n' },
  );
  expect(await proofOf(shop, ...DIRECT)).toMatchObject({ level: 'none', doubt: 'no test comes with the work' });
  expect(await proofOf(shop, '--refactoring', ...DIRECT)).toMatchObject({ level: 'shown' });
});

test('tests that are red on the work are reported as such', async () => {
  const proof = await proofOf(withTest(GOOD), '--test-command', 'echo failed; false');
  expect(proof).toMatchObject({ level: 'none', couldNotRun: true, doubt: expect.stringContaining('test gate fails') });
});

test.each([
  [['nowhere'], 'does not know the commit "nowhere"'],
  [['main..nowhere'], 'does not know the commit "nowhere"'],
  [['main..main..main'], 'main..main..main'],
  [['HEAD..HEAD'], 'no change to prove'],
  [['--json', '--markdown'], '--markdown'],
  [['--test-command', ' '], '--test-command'],
])('%j is refused', async (args, message) => {
  const { code, stdout, stderr } = await withTest(GOOD).command(['prove', ...args]);
  expect({ code, said: stdout + stderr }).toEqual({ code: 2, said: expect.stringContaining(message) });
});

test('outside git, and without a test command, it says what to do', async () => {
  expect((await project({}, { git: false }).ralph('prove')).out).toContain('Run it in a repository');
  expect((await withWork({}, { 'price.js': PRICE }).ralph('prove')).out).toContain('--test-command');
});

test.each(['SIGINT', 'SIGKILL'])('%s while the code is broken leaves the checkout as it was', async (signal) => {
  const stalls = `test('stalls on a wrong discount', async () => {
    if (shop.price(100) === 91) {
      fs.writeFileSync(process.env.SCRATCH + '/stalled.flag', '');
      await new Promise((resolve) => setTimeout(resolve, 60_000));
    }
  });`;
  const shop = withTest(stalls + GOOD);
  const state = () => [shop.read('src/price.js'), shop.changes(), shop.git('for-each-ref'), shop.git('ls-files', '-s')];
  const before = state();
  const { code, stdout } = await shop.interrupt(signal, ['prove', ...DIRECT]);
  expect(code).not.toBe(0);
  expect(stdout).not.toContain('Proof:');
  expect(state()).toEqual(before);
  // The next command clears up after one that was killed.
  if (signal === 'SIGKILL') await shop.ralph('prove', 'HEAD..HEAD');
  expect(shop.lines('git worktree list')).toHaveLength(1);
  await shop.until(() => shop.survivors().length === 0);
});
