// What Ralph keeps on disk: its format, who may read it, and when it goes.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHECK, plan, project } from '../support/project.js';
import { journalFile } from './support.js';

/** Written by the first release, and never to be changed: S1 landed, S2 was blocked, and S3 was waiting out a limit. */
const VERSION_1 = fs.readFileSync(path.join(import.meta.dirname, 'fixtures/journal-v1.jsonl'), 'utf8');
const VERSION_1_FILE = `.git/ralph/runs/${JSON.parse(VERSION_1.split('\n')[0]).run}/journal.jsonl`;

test('a journal of version 1 is read, and gone on from', async () => {
  const p = project({ 'prd.json': plan(3).replace('"passes": false', '"passes": true') });
  p.write(VERSION_1_FILE, `${VERSION_1}{"type":"of-a-later-release","at":1}\n`);
  expect(await p.json('status')).toMatchObject({
    stories: [{ state: 'done', commit: expect.any(String) }, { state: 'blocked', reason: 'no key' }, { state: 'open' }],
    run: { state: 'interrupted', iterations: 3, costUsd: 4 },
  });
  expect(await p.exits(0, 'report')).toContain('refs/ralph/shelved/');

  await p.exits(0, 'run');
  expect(p.landed()).toEqual(['S2', 'S3']);
  expect(p.calls()[0].prompt).toContain('Mind the gap');
});

test('a journal of a later version is refused, and left as it is', async () => {
  const p = project({ 'prd.json': plan(1) });
  await p.exits(0, 'run');
  const file = journalFile(p);
  const later = p.read(file).replace(/"version":\d+/, '"version":99');
  p.write(file, later);
  for (const command of ['run', 'status']) expect(await p.exits(2, command)).toMatch(/version 99[\s\S]*Update Ralph/);
  expect([journalFile(p), p.read(file)]).toEqual([file, later]);
});

test("state and logs are for their owner only, and git's index stays as it was", async () => {
  const p = project({ 'prd.json': plan(3) }).script((a) => (a.n === 1 ? a.finish() : a.say('Not yet.')));
  const modeOfIndex = () => fs.statSync(p.at('.git/index')).mode;
  const mode = modeOfIndex();
  for (const flags of [[], ['--parallel', '2']]) {
    await p.exits(1, 'run', '2', ...flags);
    expect(p.lines('find .git/ralph \\( -perm -040 -o -perm -004 \\)')).toEqual([]);
  }
  expect(modeOfIndex()).toBe(mode);
});

test('a run is pruned once it is old and not among the last twenty, but its shelved work stays', async () => {
  const p = project({ 'prd.json': plan(1) });
  const yesterday = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10).replaceAll('-', '');
  const runs = (day, count) => Array.from({ length: count }, (_, i) => `${day}-0000${10 + i}-aaaa`);
  const [old, recent] = [runs('20200101', 3), runs(yesterday, 21)];
  const listed = () => p.lines('ls .git/ralph/runs');
  for (const run of old) p.write(`.git/ralph/runs/${run}/logs/agent.log`, '');
  for (const kind of ['saved', 'undone', 'shelved', 'work'])
    p.sh(`git update-ref refs/ralph/${kind}/${old[0]}/S9 HEAD`);
  await p.exits(0, 'run');
  expect(listed()).toHaveLength(4);

  for (const run of recent) p.write(`.git/ralph/runs/${run}/logs/agent.log`, '');
  await p.exits(0, 'run');
  expect(listed().slice(0, -2)).toEqual(recent);
  const refs = p.lines("git for-each-ref --format='%(refname)' refs/ralph");
  expect(refs).toEqual(['shelved', 'work'].map((kind) => `refs/ralph/${kind}/${old[0]}/S9`));
});

test("a gate's flood is cut in the log, the journal and the prompt, and its end is kept", async () => {
  const flood = 'if grep -rqs bad src; then head -c 30000000 /dev/zero | tr "\\0" x; echo; echo "the cause"; fi\n';
  const p = project({ 'prd.json': plan(1), 'check.sh': flood + CHECK }).script((a) => {
    a.work(a.n === 1 ? 'bad' : 'good');
    a.claim();
  });
  const out = await p.exits(0, 'run');
  const { prompt } = p.calls()[1];
  expect(prompt).toContain('the cause');
  expect(Math.max(prompt.length, out.length)).toBeLessThan(32 * 1024);
  expect(p.read(journalFile(p)).length).toBeLessThan(100_000);
  expect(p.lines('find .git/ralph -size +12000000c')).toEqual([]);
});
