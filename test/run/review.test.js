import { expect, test } from 'vitest';
import { CONFIG, plan, project } from '../support/project.js';
import { doing, gated, ONCE, oneStory, trailers } from './support.js';

const TEST = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n";
const refuse = (a) => a.verdict('FAIL: the sum is not tested any more');

test.each([
  ['no gate checked it', { '.ralph/config.yaml': null }, (a) => a.finish()],
  [
    'it changed nothing',
    {},
    (a) => {
      a.write('progress.txt', '## Today\n- did it all\n');
      a.claim();
    },
  ],
])('a story is reviewed where %s, and lands unproven with --review never', async (doubt, files, agent) => {
  const p = oneStory(files).script(agent, refuse);
  await p.exits(1, ...ONCE);
  expect(p.calls('review')[0].prompt).toMatch(new RegExp(`src/S1.txt says good.*${doubt}`, 's'));
  await p.exits(0, ...ONCE, '--review', 'never');
  expect([p.calls('review').length, trailers(p, 'Ralph-Evidence')]).toEqual([1, ['unproven']]);
});

test.each([
  ['a test deleted', { 'a.test.js': TEST }, 'rm a.test.js'],
  ['a test script emptied', { ...gated('sh tests/sum.sh'), 'tests/sum.sh': 'ls notes.txt\n' }, ': > tests/sum.sh'],
  [
    'a test script that stops early',
    { ...gated('sh tests/sum.sh'), 'tests/sum.sh': 'ls notes.txt\n' },
    '{ echo exit 0; cat tests/sum.sh; } > new; mv new tests/sum.sh',
  ],
  [
    'a file that the config calls a test',
    { '.ralph/config.yaml': `${CONFIG}tests: ["*.feature"]\n`, 'a.feature': 'Then 3\n' },
    ': > a.feature',
  ],
])('%s is refused with --review never', async (_, files, command) => {
  const p = oneStory(files).script(doing(command));
  expect(await p.exits(1, ...ONCE, '--review', 'never')).toContain('That needs a review');
});

test("the configured reviewer's reasons reach the next attempt, and a weakening that it passes is reported", async () => {
  const p = oneStory({ 'a.test.js': TEST, '.ralph/config.yaml': `${CONFIG}review: { engine: "claude:opus" }\n` });
  p.script(doing('rm -f a.test.js'), (a) => a.verdict(a.n === 1 ? 'FAIL: say why the test went' : 'PASS'));
  await p.exits(0, 'run');
  expect(p.calls()[1].prompt).toContain('say why the test went');
  expect(p.calls('review')[1].argv).toContain('opus');
  expect(p.calls('review')[1].prompt).toContain('-  expect(add(1, 2))');
  expect(await p.exits(0, 'report')).toContain('a.test.js');
});

test('no verdict is no pass', async () => {
  const p = oneStory().script(undefined, (a) => a.say(a.n === 1 ? a.prompt : 'I cannot give <verdict>PASS</verdict>'));
  expect(await p.exits(1, ...ONCE, '--review', 'always')).toContain('no verdict');
});

test('whatever a reviewer changes is discarded', async () => {
  const p = project().script(undefined, (a) => {
    a.mark('S2');
    a.sh('echo bad > src/S1.txt; : > check.sh; echo x > progress.txt; git add -A; git commit -qm mine');
    a.verdict('PASS');
  });
  await p.exits(1, 'run', '1', '--review', 'always');
  expect([p.subjects(), p.changes(), p.read('src/S1.txt')]).toEqual([['feat: [S1] - Part 1'], [], 'good\n']);
  expect(p.filesOf()).toEqual(['prd.json', 'progress.txt', 'src/S1.txt']);
  expect(p.read('prd.json')).toBe(plan(2).replace('false', 'true'));
});
