import { expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';
import { doing, ONCE, oneStory, trailers } from './support.js';

/** Each file in cases/ is a test, and holds its outcome: nothing, `<failure/>` or `<skipped/>`. */
const RUNNER = `{ echo '<testsuite>'
  for name in $(ls cases); do echo "<testcase name='$name'>$(cat cases/$name)</testcase>"; done
  echo '</testsuite>'; } > junit.xml
! grep -q failure junit.xml
`;
const suite = (cases) => ({
  'check.sh': RUNNER,
  '.ralph/config.yaml': 'commands:\n  test: { run: sh check.sh, junit: junit.xml }\n',
  ...Object.fromEntries(Object.entries(cases).map(([name, outcome]) => [`cases/${name}`, outcome])),
});

test('a test that passed, and is gone or skipped, needs a review', async () => {
  const p = project({ ...suite({ adds: '', sums: '' }), 'prd.json': plan(2) }).script((a) => {
    a.sh(a.n === 1 ? ': > cases/new' : 'rm cases/new; echo "<skipped/>" > cases/adds');
    a.finish();
  });
  await p.exits(0, 'run');
  expect(p.calls('review').map(({ story }) => story)).toEqual(['S2']);
  expect(p.calls('review')[0].prompt).toMatch(/1 passing test gone: .*new\n.*1 passing test now skipped: .*adds/);
  expect(p.sh('git ls-files')).not.toContain('junit.xml');
});

test.each([
  ['ran no tests', suite({ adds: '<skipped/>' })],
  ['did not write its report', { ...suite({}), 'check.sh': 'true\n', 'junit.xml': '<testcase name="old"/>' }],
])('a gate that %s counts as no check', async (_, files) => {
  const p = oneStory(files);
  expect((await p.exits(0, ...ONCE)).includes('did not write junit.xml')).toBe('junit.xml' in files);
  expect(p.calls('review')[0].prompt).toContain('no gate checked it');
});

test('under --allow-red only new breakage blocks, with a failed test or without, and the gate must end green', async () => {
  const runner = `test -s early && exit 1\ncat noise\n${RUNNER}`;
  const p = oneStory({ ...suite({ adds: '', old: '<failure/>' }), 'check.sh': runner, noise: '' }).script((a) => {
    const breaks = [
      'echo "<failure/>" > cases/adds',
      'rm cases/adds',
      'echo 1 > early',
      'echo "Errors  1 error" > noise',
    ];
    a.sh(`: > cases/adds; : > noise; rm -f early; ${breaks[a.n - 1] ?? ''}`);
    a.finish();
  });
  expect(await p.exits(1, 'run', '--allow-red', '--max-attempts', '5')).toContain('still red');
  const told = p.calls().map(({ prompt }) => prompt.match(/(?<=1 new failure in the test gate: ).*/g)?.at(-1));
  expect(told.slice(1).join('\n')).toMatch(
    /adds\n.*adds \(no longer runs\)\nit wrote no report\nan error outside any test/,
  );
  expect([trailers(p, 'Ralph-Gates'), trailers(p, 'Ralph-Review')]).toEqual([['test=red'], ['pass']]);
  await p.exits(1, 'run', '--allow-red');
  await p.exits(0, 'audit');
});

test('a gate that is red from the start stops the run; under --allow-red it blocks once it has passed', async () => {
  const p = project({ 'prd.json': plan(3), 'check.sh': 'test -e src/S2.txt && test ! -e src/S3.txt\n' });
  expect(await p.exits(1, ...ONCE)).toContain('--allow-red');
  expect(p.calls()[0].prompt).toContain('A gate was already red');
  await p.exits(1, ...ONCE, '--allow-red');
  expect(trailers(p, 'Ralph-Gates')).toEqual(['test=red', 'test=pass']);
});

test("--allow-red does not cover a story's own check, even one with the gate's command", async () => {
  const p = project({ 'prd.json': plan([story(1, { verify: 'sh check.sh' })]), 'check.sh': 'exit 1\n' });
  await p.script(doing('true')).exits(1, ...ONCE, '--allow-red');
  expect(await p.states()).toEqual(['blocked']);
});
