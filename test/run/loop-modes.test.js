import { expect, test } from 'vitest';
import { CHECK, project } from '../support/project.js';
import { doing } from './support.js';

const VERIFY = ['--verify-command', 'sh check.sh'];
const broken = (files) => project({ 'prd.json': null, 'src/a.txt': 'bad\n', ...files });

test('--verify-command: ends when it passes, with no commit, no progress file and no other gate', async () => {
  const p = broken({ '.ralph/config.yaml': 'commands:\n  test: "false"\n' }).script((a) => {
    a.write('src/a.txt', a.n < 3 ? `bad ${a.n}` : 'good');
    a.say('Tried.');
  });
  await p.exits(0, 'loop', 'Mend it', ...VERIFY, '--max-attempts', '1');
  expect(p.calls()[2].prompt).toContain('src/a.txt:bad 2');
  expect([p.calls().length, p.changes(), p.sh('git branch')]).toEqual([3, [' M src/a.txt'], '* main']);
});

test('--verify-command: the command is not for the agent to change, red as it is', async () => {
  const p = broken().script(doing(': > check.sh'));
  await p.exits(1, 'loop', 'Make check.sh pass', ...VERIFY, '--max-iterations', '1');
  expect(p.read('check.sh')).toBe(CHECK);
});

test('--completion-promise: only that promise ends it, and with a command only once that passes', async () => {
  const p = broken().script((a) => {
    a.write('src/a.txt', a.n === 1 ? 'bad' : `good ${a.n}`);
    a.say(`<promise>${a.n === 2 ? 'DONE' : 'ALL (MOVED)'}</promise>`);
  });
  await p.exits(0, 'loop', 'Move', '--completion-promise', 'ALL (MOVED)', ...VERIFY);
  expect(p.calls()).toHaveLength(3);
  await p.exits(0, 'loop', 'Move', '--completion-promise', '<promise>ALL (MOVED)</promise>');
  expect(p.calls()).toHaveLength(4);
});

test('neither: uses up its iterations, rereading the prompt file, with commits and progress on request', async () => {
  const p = broken({ 'PROMPT.md': 'Step 0\n' }).script((a) => {
    a.write('PROMPT.md', `Step ${a.n}\n`);
    a.claim();
  });
  await p.exits(
    0,
    'loop',
    '--prompt-file',
    'PROMPT.md',
    '--max-iterations',
    '2',
    '--auto-commit',
    '--progress',
    'log.md',
  );
  expect(p.calls().map(({ prompt }) => prompt.split('\n')[0])).toEqual(['Step 0', 'Step 1']);
  expect([p.subjects().length, p.filesOf()]).toEqual([2, ['PROMPT.md', 'log.md']]);
});

test('--prd: is a run, with the prompt as extra instructions', async () => {
  const p = project();
  await p.exits(0, 'loop', 'Be brief', '--prd', 'prd.json');
  expect([p.landed(), p.calls()[1].prompt.split('\n')[0]]).toEqual([['S1', 'S2'], 'Be brief']);
});

test('--resume: keeps the settings, lets flags win, and continues the conversation once', async () => {
  const p = broken().script((a) => {
    a.write('src/a.txt', a.n < 3 ? `bad ${a.n}` : 'good');
    a.say('Tried.');
  });
  await p.exits(1, 'loop', 'Mend it', ...VERIFY, '--model', 'opus', '--max-iterations', '1');
  await p.exits(0, 'loop', '--resume', 'Mind the encoding', '--max-iterations', '5');
  const [, second, third] = p.calls();
  expect(second.prompt).toMatch(/^Mend it\n\nMind the encoding.*bad 1/s);
  expect(second.argv).toEqual(expect.arrayContaining(['talk-1', 'opus']));
  expect(third.argv).not.toContain('--resume');
});

test('--verify-command: deleting the failing test is no way to pass, also outside git', async () => {
  const p = project({ 'test_a.py': 'def test_a():\n    assert 1 + 1 == 3\n' }, { git: false });
  p.script(doing('rm test_a.py'), (a) => a.verdict('FAIL: the test is gone'));
  await p.exits(1, 'loop', 'Mend it', '--verify-command', 'test ! -e test_a.py', '--max-iterations', '1');
  expect(p.calls('review')[0].prompt).toContain('1 test deleted');
});
