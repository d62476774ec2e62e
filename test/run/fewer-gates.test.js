import { expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';

const noting = (name) => `echo ${name} >> "$SCRATCH/gated"`;
const gated = (p) => p.lines('cat ../gated; rm ../gated').join(' ');

test('files that the last run has gated are not gated again, unless anything about them has changed', async () => {
  const p = project({ 'prd.json': plan(4), 'check.sh': noting('test'), '.gitignore': '.env\n' });
  await p.exits(1, 'run', '1');
  expect(gated(p)).toBe('test test');
  expect(await p.exits(1, 'run', '1')).toContain('Already passed on these files: test');
  expect(gated(p)).toBe('test');
  p.commit({ 'notes.txt': 'mine\n' });
  await p.exits(1, 'run', '1');
  expect(gated(p)).toBe('test test');
  p.write('.env', 'MODE=test\n');
  expect(await p.exits(0, 'run')).not.toContain('Already passed');
});

const MONOREPO = {
  '.ralph/config.yaml': `commands:
  web: { run: sh web.sh, paths: [src/S1.txt, web/] }
  api: { run: sh api.sh, paths: [src/S2.txt] }\n`,
  'web.sh': noting('web'),
  'api.sh': noting('api'),
};

test('a story passes the gates that concern it, and the tip passes all', async () => {
  const p = project(MONOREPO);
  await p.exits(0, 'run');
  expect(gated(p)).toBe('web api web api web');
});

test('no run ends with 0 while a gate that was skipped is red on the tip', async () => {
  const inOrder = plan([story(1), story(2, { dependsOn: ['S1'] })]);
  const p = project({ ...MONOREPO, 'prd.json': inOrder, 'web.sh': 'test ! -e src/S2.txt' });
  expect(await p.exits(1, 'run', '--parallel', '2')).toMatch(/skipped because of its `paths` is red: web/);
  await p.exits(1, 'run', '--parallel', '2');
  p.commit({ 'web.sh': 'true' });
  await p.exits(0, 'run');
});

test('a gate that was red at the start, and that the last story skipped, is asked again at the end', async () => {
  const p = project({ ...MONOREPO, 'web.sh': 'test -e src/S2.txt' });
  await p.exits(0, 'run', '--allow-red');
});
