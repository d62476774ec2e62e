import { afterAll, beforeAll, expect, test } from 'vitest';
import { signIn } from './client.js';
import { Machine, PATIENCE } from './support.js';

let machine, page;

beforeAll(async () => {
  machine = new Machine();
  page = await signIn(await machine.serve());
});
afterAll(() => machine.close());

const BUGGY = [{ write: { 'src/a.txt': 'BUG\n' } }];
const MENDED = [{ write: { 'src/a.txt': 'good\n' } }];

test('a stream that resumes gets what it missed, once', async () => {
  const script = { 'US-001': [[{ say: 'before' }, { until: 'go' }, { say: 'meanwhile' }]] };
  const project = machine.project('resume', { stories: ['One'], script });
  const first = page.listen('resume');
  const run = project.run();
  await expect.poll(first.texts, PATIENCE).toContain('before');
  await expect.poll(() => first.view().agents, PATIENCE).toMatchObject([{ story: 'US-001', step: 'agent' }]);
  first.close();
  project.cue('go');
  await run.exited;

  const [resumed, afresh] = [page.listen('resume', first.lastId()), page.listen('resume', 'no.such.id')];
  for (const stream of [resumed, afresh]) await expect.poll(stream.view, PATIENCE).toBeDefined();
  expect([resumed, afresh].map((stream) => stream.dataOf('entries')[0].replace)).toEqual([false, true]);
  expect(resumed.texts()[0]).toBe('meanwhile');
  expect([...first.texts(), ...resumed.texts()]).toEqual(afresh.texts());
});

test("a story's attempts span runs, and its diff follows the work from the shelf to its commit", async () => {
  const script = { 'US-001': [BUGGY, [...MENDED, { until: 'go' }]] };
  const project = machine.project('attempts', { stories: [{ title: 'One', acceptanceCriteria: ['Good'] }], script });
  const detail = () => page.get('story', { project: 'attempts', story: 'US-001' });
  const stage = (name) => page.get('stage', { project: 'attempts', stage: name });
  const holding = (text) => ({ path: 'src/a.txt', patch: `@@ -0,0 +1 @@\n+${text}` });

  await project.run('--max-attempts', '1').exited;
  const failed = {
    result: 'failed',
    gates: [{ name: 'test', status: 'fail' }],
    output: expect.stringContaining('a.txt:BUG'),
  };
  const shelved = await detail();
  expect(shelved).toMatchObject({ criteria: ['Good'], attempts: [failed], diff: { source: 'shelved' } });
  expect(shelved.diff.files[0]).toMatchObject(holding('BUG'));
  expect(shelved.restore).toContain('refs/ralph/');
  expect(JSON.stringify(await stage('retry'))).toContain('a.txt:BUG');
  expect(JSON.stringify(await stage('shelve'))).toContain('src/a.txt');

  const run = project.run();
  await expect.poll(async () => (await detail()).diff?.files[0], PATIENCE).toMatchObject(holding('good'));
  expect(await detail()).toMatchObject({ attempts: [failed, { result: 'running' }], diff: { source: 'checkout' } });

  project.cue('go');
  await run.exited;
  const landed = await detail();
  expect(landed).toMatchObject({
    attempts: [failed, { result: 'landed', summary: 'It is in place.', costUsd: 0.42 }],
    evidence: { gates: [{ name: 'test', status: 'pass' }] },
    diff: { source: 'landed', files: [holding('good'), { bookkeeping: true }, { bookkeeping: true }] },
  });
  expect(await stage('gates')).toMatchObject([{ story: 'US-001', entries: [{ output: 'all tests passed' }] }]);
});

test('a run that is killed shows as interrupted, with no agent at work', async () => {
  const project = machine.project('killed', {
    stories: ['One'],
    script: { 'US-001': [[{ say: 'here' }, { until: 'go' }]] },
  });
  const [stream, run] = [page.listen('killed'), project.run()];
  await expect.poll(stream.texts, PATIENCE).toContain('here');
  run.child.kill('SIGKILL');
  project.cue('go');
  await expect
    .poll(stream.view, PATIENCE)
    .toMatchObject({ agents: [], resumable: true, status: { run: { state: 'interrupted' } } });
  expect((await page.get('story', { project: 'killed', story: 'US-001' })).attempts).toMatchObject([
    { result: 'interrupted' },
  ]);
});

test('a run that the page starts outlives the server, and a second start is refused', async () => {
  const project = machine.project('started', { stories: ['One'], script: { 'US-001': [[{ until: 'go' }]] } });
  const server = await machine.serve();
  const own = await signIn(server);
  expect(await own.post('started', { kind: 'start' })).toMatchObject({ status: 200 });
  expect(await own.post('started', { kind: 'start' })).toMatchObject({ status: 400 });
  server.child.kill();
  await server.exited;
  project.cue('go');
  await expect
    .poll(() => page.get('report', { project: 'started' }), PATIENCE)
    .toMatchObject({ done: 1, run: { state: 'ended' } });
});

test("resuming keeps the last run's flags", async () => {
  const project = machine.project('again', { stories: ['One', 'Two'] });
  await project.run('--max-iterations', '1', '--verify-command', 'echo extra').exited;
  await page.post('again', { kind: 'start', resume: true });
  const gates = async () => (await page.get('story', { project: 'again', story: 'US-002' })).evidence?.gates;
  await expect.poll(gates, PATIENCE).toContainEqual(expect.objectContaining({ command: 'echo extra' }));
});
