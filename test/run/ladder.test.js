import { expect, test } from 'vitest';
import { parsePlan, readEdits } from '../../src/plan/index.ts';
import { CONFIG, plan, project, story } from '../support/project.js';

const modelOf = ({ argv }) => argv[argv.indexOf('--model') + 1];

test.each([[[]], [['--parallel', '2']]])(
  'a stronger agent starts clean, and the report tells who did what: %j',
  async (flags) => {
    const p = project({ 'prd.json': plan([story(1), story(2, { model: 'own', dependsOn: ['S1'] })]) }).script((a) => {
      if (a.n === 1) a.write('dead-end.txt', '');
      a.work(a.n === 1 ? 'bad' : 'good');
      a.claim();
    });
    await p.exits(0, 'run', '--model', 'small', '--escalate', 'claude:large', ...flags);
    expect(p.calls().map(modelOf)).toEqual(['small', 'large', 'own']);
    const [ref] = p.calls()[1].prompt.match(/refs\/ralph\/shelved\/[^`]+/);
    expect(p.calls()[1].prompt).toContain('the test gate failed');
    expect([p.has('dead-end.txt'), p.filesOf(ref)]).toEqual([false, ['dead-end.txt', 'src/S1.txt']]);
    p.sh('rm -r .git/ralph');
    const report = (await p.ralph('report')).out.replace(/\s+/g, ' ');
    expect(report).toMatch(/by claude:large.*claude:small \(\$1\.00\), then claude:large \(\$1\.00\)/);
    expect(report).toContain('by claude:own');
  },
);

test("the fallback takes over at a step's limit, and a budget stops the climb", async () => {
  const p = project({ 'prd.json': plan(2) }).script((a) => {
    if (a.argv.includes('large')) return a.limit(3600);
    a.work(a.argv.includes('small') ? 'bad' : 'good');
    a.claim();
  });
  const ladder = ['--model', 'small', '--escalate', 'claude:large', '--fallback', 'claude:spare', '--review', 'never'];
  expect(await p.exits(1, 'run', ...ladder, '--max-attempts', '2', '--max-cost', '3')).toContain('budget of $3.00');
  expect(p.calls().map(modelOf)).toEqual(['small', 'large', 'spare', 'small']);
  expect([p.landed(), await p.states()]).toEqual([['S1'], ['done', 'open']]);
});

test("doctor checks each step, and each story's engine", async () => {
  const files = {
    '.ralph/config.yaml': `${CONFIG}escalate: [claude:large, codex]\n`,
    'prd.json': plan([story(1, { engine: 'amp' })]),
  };
  const { code, out } = await project(files).ralph('doctor');
  expect(code).not.toBe(0);
  for (const words of ['codex is not installed', 'amp is not installed', 'claude:large, then codex'])
    expect(out).toContain(words);
});

const read = (file, text) => parsePlan(file, Buffer.from(text));

test.each([
  ['tasks.yaml', 'tasks:\n  - title: One\n    engine: Codex\n    model: gpt-5.1\n', 'codex', 'gpt-5.1'],
  ['plan.md', '### US-1: One\n**Model:** Opus\n- [ ] a\n', undefined, 'opus'],
  ['plan.md', '- [ ] One\n  - engine: `amp`\n  - model: large\n', 'amp', 'large'],
  ['plan.md', '### US-1: One\n**Model:** Order\n**Engine:** a search index\n- [ ] a\n', undefined, undefined],
  ['prd.json', plan([story(1, { model: '--help' })]), undefined, undefined],
])('a story names its agent in %s: %j', async (file, text, engine, model) => {
  const whole = await read(file, text);
  const { stories } = whole.split(whole.stories[0].id, [{ title: 'First' }, { title: 'Second' }]);
  for (const one of [whole.stories[0], ...stories]) expect([one.engine, one.model]).toEqual([engine, model]);
});

test('an agent cannot give a story another model', async () => {
  const edited = Buffer.from(plan([story(1, { model: 'large' })]));
  expect((await readEdits(await read('prd.json', plan(1)), edited)).damage.join()).toContain('engine or model');
});
