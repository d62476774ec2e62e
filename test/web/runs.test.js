import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { keepPlanEdit } from '../../src/store/kept.ts';
import { PATIENT } from '../support/basics.js';
import { signIn } from './client.js';
import { Machine } from './support.js';

let machine, page;

beforeAll(async () => {
  machine = new Machine();
  page = await signIn(await machine.serve());
});
afterAll(() => machine.close());

const BUGGY = [{ write: { 'src/a.txt': 'BUG\n' } }];
const MENDED = [{ write: { 'src/a.txt': 'good\n' } }];

test('a page that comes back gets what it had and what it missed, once', async () => {
  const script = { 'US-001': [[{ say: 'before' }, { until: 'go' }, { say: 'meanwhile' }]] };
  const project = machine.project('resume', { stories: ['One'], script });
  const first = page.listen('resume');
  const run = project.run();
  await expect.poll(first.texts, PATIENT).toContain('before');
  await expect.poll(() => first.view().agents, PATIENT).toMatchObject([{ story: 'US-001', step: 'agent' }]);
  first.close();
  project.cue('go');
  await run.exited;

  const again = page.listen('resume');
  await expect.poll(again.view, PATIENT).toBeDefined();
  const had = first.texts();
  expect(again.texts().slice(0, had.length + 1)).toEqual([...had, 'meanwhile']);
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
  await expect.poll(async () => (await detail()).diff?.files[0], PATIENT).toMatchObject(holding('good'));
  expect(await detail()).toMatchObject({ attempts: [failed, { result: 'running' }], diff: { source: 'checkout' } });

  project.cue('go');
  await run.exited;
  const landed = await detail();
  expect(landed).toMatchObject({
    attempts: [failed, { result: 'landed', summary: 'It is in place.', costUsd: 0.42 }],
    landed: { evidence: { gates: [{ name: 'test', status: 'pass' }] } },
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
  await expect.poll(stream.texts, PATIENT).toContain('here');
  run.child.kill('SIGKILL');
  project.cue('go');
  await expect
    .poll(stream.view, PATIENT)
    .toMatchObject({ agents: [], resumable: { source: 'plan', flags: [] }, status: { run: { state: 'interrupted' } } });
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
    .poll(() => page.get('report', { project: 'started' }), PATIENT)
    .toMatchObject({ done: 1, run: { state: 'ended' } });
});

test("resuming keeps the last run's flags", async () => {
  const project = machine.project('again', { stories: ['One', 'Two'] });
  await project.run('--max-iterations', '1', '--verify-command', 'echo extra').exited;
  await page.post('again', { kind: 'start', resume: true });
  const gates = async () => (await page.get('story', { project: 'again', story: 'US-002' })).landed?.evidence.gates;
  await expect.poll(gates, PATIENT).toContainEqual(expect.objectContaining({ command: 'echo extra' }));
});

test('stories that run at once each show their own agent, words and work', async () => {
  const turn = (name) => [[{ write: { [`src/${name}.txt`]: name } }, { say: `busy with ${name}` }, { until: 'go' }]];
  const project = machine.project('parallel', {
    stories: ['One', 'Two'],
    script: { 'US-001': turn('a'), 'US-002': turn('b') },
  });
  const [stream, run] = [page.listen('parallel'), project.run('--parallel', '2')];
  const changed = async (story) => {
    const { source, files } = (await page.get('story', { project: 'parallel', story })).diff;
    return `${source} ${files[0].path}`;
  };
  await expect.poll(stream.texts, PATIENT).toEqual(expect.arrayContaining(['busy with a', 'busy with b']));
  await expect.poll(stream.view, PATIENT).toMatchObject({ slots: 2, agents: [{ step: 'agent' }, { step: 'agent' }] });
  const outputs = await page.get('stage', { project: 'parallel', stage: 'agent' });
  expect(outputs.map(({ story, entries }) => `${story} ${entries.at(-1).text}`).sort()).toEqual([
    'US-001 busy with a',
    'US-002 busy with b',
  ]);
  expect([await changed('US-001'), await changed('US-002')]).toEqual(['checkout src/a.txt', 'checkout src/b.txt']);
  project.cue('go');
  await run.exited;
  expect([await changed('US-001'), await changed('US-002')]).toEqual(['landed src/a.txt', 'landed src/b.txt']);
});

test('a repeated prompt without a plan is shown, and resumed as one', async () => {
  const project = machine.project('prompt', {
    stories: [],
    script: { loop: [[{ end: 'Not yet.' }], [{ end: '<promise>TIDY</promise>' }]] },
  });
  project.git('rm', '-q', 'prd.json');
  project.git('commit', '-qm', 'Drop the plan');
  await machine.ralph(['loop', 'Tidy up', '--completion-promise', 'TIDY', '--max-iterations', '1'], project.root)
    .exited;
  expect((await page.get('story', { project: 'prompt', story: 'loop' })).attempts).toHaveLength(1);
  expect(await page.post('prompt', { kind: 'start', resume: true })).toMatchObject({ status: 200 });
  await expect
    .poll(async () => (await page.get('report', { project: 'prompt' })).run.ending?.reason, PATIENT)
    .toBe('done');
  expect(project.prompt('loop', 2)).toContain('Tidy up');
});

test('only a file that a guard has refused can be allowed, and a repeat gets the first reply', async () => {
  const project = machine.project('allow', {
    stories: ['One'],
    files: { 'check.sh': 'grep -q start src/index.txt\n' },
    config: { commands: { test: 'sh check.sh' } },
    script: { 'US-001': [[{ write: { 'check.sh': 'exit 0\n' } }]] },
  });
  await project.run('--max-attempts', '1').exited;
  const stream = page.listen('allow');
  const needs = () => stream.view()?.needs;
  const reason = expect.stringMatching(/changed a gate, in check.sh$/);
  await expect.poll(needs, PATIENT).toMatchObject([{ kind: 'blocked', reason, allowable: ['check.sh'] }]);
  expect(stream.texts().join('\n')).not.toContain('ralph story');

  const retry = (allow) => page.post('allow', { kind: 'retry', story: 'US-001', allow, requestId: 'a' });
  expect(await retry(['**'])).toMatchObject({ status: 400, error: { message: expect.stringContaining('**') } });
  const reply = await retry(['check.sh']);
  expect(reply).toMatchObject({ status: 200, message: expect.stringContaining('It may change ./check.sh') });
  expect(await retry(['check.sh'])).toEqual(reply);
  await expect.poll(stream.view, PATIENT).toMatchObject({ needs: [], phase: { word: 'Ready to start' } });
});

test('a kept edit is shown as the change that it would make, and can be discarded', async () => {
  const project = machine.project('kept', { stories: ['One'] });
  const file = path.join(project.root, 'prd.json');
  const bytes = fs.readFileSync(file);
  const edited = Buffer.from(String(bytes).replace('"One"', '"Uno"'));
  const copy = keepPlanEdit(
    path.join(project.root, '.git/ralph'),
    'It was edited.',
    { file: 'prd.json', bytes },
    edited,
  );
  const edit = path.basename(path.dirname(copy));
  expect((await page.get('edit', { project: 'kept', edit })).patch).toMatch(/^@@.*\n-[^\n]*One.*\n\+[^\n]*Uno/s);
  expect(await page.post('kept', { kind: 'discard', edit: '..' })).toMatchObject({ status: 400 });
  expect(await page.post('kept', { kind: 'discard', edit })).toMatchObject({ status: 200 });
  expect([fs.existsSync(copy), fs.readFileSync(file)]).toEqual([false, bytes]);
});

test("beside a plan, a task's question needs the user, and can be answered", async () => {
  const script = { task: [[{ end: '<promise>BLOCKED: which typo?</promise>' }]] };
  await machine.project('task', { stories: ['One'], script }).run('Fix the typo').exited;
  const stream = page.listen('task');
  await expect.poll(() => stream.view()?.needs, PATIENT).toMatchObject([{ kind: 'question', reason: 'which typo?' }]);
  const { id: story, title } = stream.view().needs[0].story;
  expect(await page.post('task', { kind: 'retry', story, title, note: 'Teh' })).toMatchObject({ status: 200 });
  await expect.poll(stream.view, PATIENT).toMatchObject({ needs: [], resumable: { source: 'task' } });
});
