import { expect, test } from 'vitest';
import { allowable } from '../../src/checks/allowed.ts';
import { phaseOf } from '../../src/web/phase.ts';
import { flagsOf, resumableOf } from '../../src/web/resumable.ts';
import { reasonAlone, remedyApart, withButtons } from '../../src/web/words.ts';

test.each([
  ['Paused. Go on with: ralph continue', 'Paused.'],
  ["Go on with: ralph run --prd 'my plan.md'", ''],
  ['Reverted 1, and reopened it. Try again with: ralph run --resume', 'Reverted 1, and reopened it.'],
  ['Wait for it with `ralph pause`, then try again.', 'Wait for it with “Pause”, then try again.'],
  [`To take it back: ralph story reject 'a b' "REASON"`, 'To take it back: “Reject”.'],
  ['Answer with: ralph story retry 1.2 "ANSWER", then: ralph run --resume', 'Answer under “Needs you”, then “Start”.'],
  ['Mend it (npm test), then: ralph run. Or wait.', 'Mend it (npm test), then “Start”. Or wait.'],
  ['See why with: ralph report', 'See why with “Report”.'],
])('the page names a button in place of the command in: %s', (text, worded) => expect(withButtons(text)).toBe(worded));

test.each([
  'See why with: ralph check',
  'Give the agent a hint with: ralph loop --resume "HINT"',
  'Say what to do: ralph run "TASK"',
  'Do the next one only: ralph run 1',
  'Try `ralph run --allow-red`.',
  'See: ralph runner',
])('a command that no button stands for stays: %s', (text) => expect(withButtons(text)).toBe(text));

test('a long text with no command takes no backtracking', () => {
  const text = `Go: ralph story fix ${"a-b.c '' ".repeat(300)}!`;
  expect(withButtons(text)).toBe(text);
});

test.each(['package.json', "it's (odd).sh", 'a b/c.', 'é.yml'])('a reason stands without how to allow %s', (path) => {
  const { text } = allowable({ story: { id: 'A 1' } }, path, `it changed ${path}`);
  expect(reasonAlone(`${text}; ${text}`)).toBe(`it changed ${path}; it changed ${path}`);
});

test('a remedy is set apart from its reason, whatever the user wrote', () => {
  const reason = 'Could not reject 1 ("No. Use `x`"): It conflicts, in a.js. Nothing was changed.';
  expect(remedyApart(`${reason} Use \`git revert a\`, or have it mended: ralph story fix 1 "REQUEST"`)).toEqual({
    reason,
    remedy: 'Use `git revert a`, or have it mended: “Fix”.',
  });
  expect(remedyApart(reason)).toEqual({ reason });
});

const ended = (reason, exitCode = 1) => ({ state: 'ended', ending: { reason, exitCode } });

test.each([
  ['Finished', ended('done', 0), 'done done'],
  ['Finished', null, 'done'],
  ['Ready to start', ended('done', 0), 'open open open'],
  ['Ready to start', ended('blocked'), 'done open'],
  ['Ended, 2 skipped', ended('done', 0), 'skipped skipped'],
  ['Ended, 1 skipped', ended('blocked'), 'done skipped'],
  ['Needs you', ended('cap'), 'blocked open', 1],
  ['Needs you', ended('done', 0), 'done', 1],
  ['Failed', ended('red-gate'), 'done'],
  ['Stopped', ended('budget'), 'open'],
  ['Running', { state: 'running' }, 'blocked running', 1],
  ['No run yet', null, 'open'],
])('it says "%s" after %j with the stories %s', (word, run, states, needs = 0) => {
  const stories = states.split(' ').map((state) => ({ state }));
  const done = stories.filter(({ state }) => state === 'done').length;
  expect(phaseOf({ run, stories, done, total: stories.length, plan: 'prd.json' }, Array(needs)).word).toBe(word);
});

test("a plan's flags are kept after any ending, and shown as they were typed", () => {
  const options = { prd: 'a.md', maxCost: 5, reserve: 0.3, autoCommit: false, verifyCommand: ['a b', 'c'] };
  const flags = ['--max-cost 5', '--reserve 30%', '--no-auto-commit', "--verify-command 'a b'", '--verify-command c'];
  const last = { options, settings: { source: 'plan', planFile: 'a.md' }, ...ended('done', 0) };
  expect(resumableOf({ last, planFile: 'a.md' })).toEqual({ source: 'plan', flags });
  expect(resumableOf({ last, planFile: 'b.md' })).toBeUndefined();
  expect(flagsOf({ maxTime: 7_200_000, sandbox: true })).toEqual(['--max-time 2h', '--sandbox']);
});
