// A gate file is unlocked on purpose.
import { expect, test } from 'vitest';
import { CHECK } from '../support/project.js';
import { doing, gated, manifest, ONCE, oneStory, trailers } from './support.js';

const refuse = (a) => a.verdict('FAIL: the gate is weaker');
const NPM = { ...gated('npm test'), 'package.json': manifest({ test: 'sh check.sh' }) };
const writing = (file, text) => `cat > ${file} <<'END'\n${text}END`;

test('a mention leaves the change to a reviewer, and without one it is refused', async () => {
  const p = oneStory(NPM, { acceptanceCriteria: ['yaml is a runtime dependency in package.json'] });
  p.script(doing(writing('package.json', manifest({ test: 'true' })), 'bad'), refuse);
  await p.exits(1, ...ONCE);
  expect(p.calls('review')[0].prompt).toMatch(/gate changed: package\.json.*asks for this change/s);
  expect(await p.exits(1, ...ONCE, '--review', 'never')).toContain('That needs a review');
  expect(p.landed()).toEqual([]);
});

test('a change that the story asks for lands after a review, and is flagged', async () => {
  const p = oneStory({}, { title: 'Make check.sh say hello' }).script(doing('echo "echo hello" >> check.sh'));
  await p.exits(0, ...ONCE);
  expect(trailers(p, 'Ralph-Review')).toEqual(['pass']);
  expect((await p.json('report')).landed[0]).toMatchObject({ risk: 'high', flags: ['gate changed: check.sh'] });
});

test('a mention does not unlock a file that git ignores, as no reviewer would see the change', async () => {
  const p = oneStory({ '.gitignore': 'check.sh\n' }, { title: 'Tidy check.sh' }).script(doing(': > check.sh', 'bad'));
  expect(await p.exits(1, ...ONCE)).toContain('ralph story retry S1 --allow check.sh');
  expect(p.read('check.sh')).toBe(CHECK);
});

test.each([
  [
    'a pretest script',
    NPM,
    'package.json',
    writing('package.json', manifest({ pretest: 'true', test: 'sh check.sh' })),
  ],
  [
    'a file that the gate looks for',
    { 'check.sh': `[ ! -e local.sh ] || . ./local.sh\n${CHECK}` },
    'local.sh',
    'echo "exit 0" > local.sh',
  ],
  [
    'one that git ignores',
    { '.gitignore': 'local.sh\n', 'check.sh': `[ ! -e local.sh ] || . ./local.sh\n${CHECK}` },
    'local.sh',
    'echo "exit 0" > local.sh',
  ],
  ['a link in place of a script', {}, 'check.sh', 'touch empty.sh; ln -sf empty.sh check.sh'],
])('%s changes the gate', async (_, files, file, command) => {
  const p = oneStory(files).script(doing(command, 'bad'));
  const before = p.has(file) && p.read(file);
  expect(await p.exits(1, ...ONCE)).toContain(`it changed a gate, in ${file}`);
  expect(p.has(file) && p.read(file)).toBe(before);
});

test('a new script in a folder of checks only needs a review', async () => {
  const p = oneStory({ ...gated('for f in checks/*.sh; do sh $f || exit 1; done'), 'checks/a.sh': CHECK });
  await p.script(doing('echo true > checks/b.sh')).exits(0, ...ONCE);
  expect(trailers(p, 'Ralph-Review')).toEqual(['pass']);
});

test('an ignored gate script that the work rewrites while the gate runs is put back', async () => {
  const check = `[ ! -f src/main.sh ] || sh src/main.sh\n${CHECK}`;
  const p = oneStory({ '.gitignore': 'check.sh\n', 'check.sh': check });
  await p.script(doing('mkdir src; echo "echo true > new; mv new check.sh" > src/main.sh')).exits(1, ...ONCE);
  expect(p.read('check.sh')).toBe(check);
});

test("a shared gate named verify is not taken for the story's own", async () => {
  const p = oneStory({ '.ralph/config.yaml': 'commands:\n  verify: sh check.sh\n' }, { verify: 'test -d src' });
  await p.exits(0, ...ONCE);
  expect(trailers(p, 'Ralph-Gates')).toEqual(['verify=pass verify-2=pass']);
  expect((await p.json('report')).landed[0].proof).toEqual(['story check passed', 'gates passed: verify']);
});
