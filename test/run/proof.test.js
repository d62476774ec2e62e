// What a run does with each level of proof. The levels themselves are tested in test/proof/.
import { expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';
import { gated, ONCE, trailers } from './support.js';

const price = (rule = '') => `export function total(sum) {\n${rule}  return sum;\n}\n`;
const suite = (name, body) =>
  `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { total } from '../src/price.js';\ntest('${name}', () => { ${body} });\n`;

const WORK = { 'src/price.js': price('  if (sum >= 100) return sum - 10;\n') };
const TEST = { 'test/discount.test.js': suite('takes 10 off', 'assert.deepEqual([99, 100].map(total), [99, 90]);') };
const RED_TEST = { 'test/discount.test.js': suite('takes 10 off', 'assert.equal(total(100), 1);') };
const cite = (n, name = 'takes 10 off') => `<evidence criterion="${n}">test: ${name}</evidence>`;

/** Each turn is the files that the agent writes, with what it says and runs. The last one is repeated. */
function shop(turns, { criteria = ['10 off from 100', 'Tests pass'], verdict = 'PASS', files } = {}) {
  const p = project({
    'prd.json': plan([story(1, { acceptanceCriteria: criteria })]),
    'package.json': '{ "type": "module" }\n',
    'src/price.js': price(),
    'test/price.test.js': suite('keeps a small sum', 'assert.equal(total(5), 5);'),
    ...gated('node --test test/'),
    ...files,
  });
  const agent = `(a) => {
    const turns = ${JSON.stringify(turns)};
    const { say = '', sh = 'true', ...files } = turns[a.n - 1] ?? turns.at(-1);
    for (const [file, text] of Object.entries(files)) a.write(file, text);
    a.sh(sh.replace('PROVE', /\`([^\`]* prove)\`/.exec(a.prompt)?.[1]));
    a.end(say + '\\n<promise>DONE</promise>');
  }`;
  return p.script(agent, verdict ? `(a) => a.verdict('${verdict}')` : (a) => a.say('Hm.'));
}

const level = (p, branch = 'ralph/shop') =>
  p.sh(`git log -1 --format='%(trailers:key=Ralph-Proof,valueonly)' ${branch}`).split(/\s/)[0];
const counts = (p) => [p.calls().length, p.calls('review').length];
const landed = async (p) => JSON.parse((await p.ralph('report', '--json')).stdout).landed[0];

test.each([[[]], [['--worktree']], [['--parallel', '2']]])(
  'untested work is sent back once, at no attempt: run %j',
  async (flags) => {
    const p = shop([WORK, TEST]);
    await p.exits(0, ...ONCE, ...flags);
    expect([level(p), ...counts(p)]).toEqual(['shown', 2, 0]);
    const [first, second] = p.calls();
    expect(first.prompt).toContain('<evidence criterion="1">');
    expect(second.prompt).toContain('src/price.js:2');
    expect(second.argv).toContain('talk-1');
    const { risk, shown, attempts } = await landed(p);
    expect([risk, attempts, shown.unnoticed, shown.criteria.map(({ by }) => by)]).toEqual([
      'low',
      1,
      [],
      ['test: takes 10 off', 'gate: test'],
    ]);
  },
);

test('a send-back that turns the gate red is undone, and the green work is reviewed', async () => {
  const p = shop([WORK, { ...RED_TEST, 'src/price.js': 'broken' }]);
  await p.exits(0, ...ONCE);
  expect([level(p), ...counts(p), p.changes(), p.read('src/price.js')]).toEqual([
    'none',
    2,
    1,
    [],
    WORK['src/price.js'],
  ]);
  expect(p.calls('review')[0].prompt).toMatch(/src\/price\.js:2[\s\S]*when tests were asked for: the test gate failed/);
  expect((await landed(p)).risk).not.toBe('low');
});

test.each([
  ['a reviewer without a verdict', [], { verdict: '' }, [2, 2]],
  ['--review never', ['--review', 'never'], {}, [2, 0]],
  ['no iteration left for a send-back', ['--max-iterations', '1'], {}, [1, 1]],
  ['no money left for a send-back', ['--max-cost', '1'], {}, [1, 1]],
])('with %s, the story lands at its level', async (_, flags, options, calls) => {
  const p = shop([WORK], options);
  await p.exits(0, ...ONCE, ...flags);
  expect([level(p), counts(p), trailers(p, 'Ralph-Evidence')]).toEqual(['none', calls, []]);
});

test("a reviewer's FAIL stops the story, and its next attempt gets no second send-back", async () => {
  const p = shop([WORK], { verdict: 'FAIL: wrong rule' });
  await p.exits(1, 'run', '--max-attempts', '2');
  expect([p.landed(), counts(p)]).toEqual([[], [3, 2]]);
});

test('a criterion without a true citation is not shown', async () => {
  const say = [cite(1), cite(2, 'rounds to cents'), cite(3, 'keeps a small sum')].join('\n');
  const p = shop([{ ...WORK, ...TEST, say }], { criteria: ['10 off', 'Rounds', 'Small sums stay'] });
  await p.exits(0, ...ONCE);
  const states = (await landed(p)).shown.criteria.map(({ state }) => state);
  expect([level(p), counts(p), states]).toEqual(['partial', [1, 1], ['shown', 'not-shown', 'shown']]);
});

test('a refactoring is shown by the old tests', async () => {
  const say = '<refactoring>It only names the value.</refactoring>';
  const p = shop([{ 'src/price.js': 'export function total(sum) {\n  const due = sum;\n  return due;\n}\n', say }]);
  await p.exits(0, ...ONCE);
  expect([level(p), counts(p)]).toEqual(['shown', [1, 0]]);
});

test('`proof: require` tells the next attempt what is missing', async () => {
  const p = shop([WORK, WORK, TEST], { files: gated('node --test test/', 'proof: require\n') });
  await p.exits(0, 'run');
  expect([level(p), counts(p)]).toEqual(['shown', [3, 0]]);
  expect(p.calls()[2].prompt).toContain('src/price.js:2');
});

test('`proof: off` asks for nothing', async () => {
  const p = shop([WORK], { files: gated('node --test test/', 'proof: off\n') });
  await p.exits(0, 'run');
  expect([level(p), counts(p), p.calls()[0].prompt.includes('<evidence')]).toEqual(['', [1, 0], false]);
});

test("the user's uncommitted lines are neither judged nor touched", async () => {
  const mine = '\n\n\n\nexport const draft = () => 1;\n';
  const p = shop([{ ...TEST, sh: "sed -i '1a\\  if (sum >= 100) return sum - 10;' src/price.js" }]);
  p.write('src/price.js', price() + mine);
  await p.exits(0, ...ONCE);
  expect([level(p), p.read('src/price.js'), p.sh('git show HEAD:src/price.js')]).toEqual([
    'shown',
    WORK['src/price.js'] + mine,
    WORK['src/price.js'].trim(),
  ]);
});

test.each([[[]], [['--worktree']]])('an agent can check itself as its prompt says: run %j', async (flags) => {
  const p = shop([{ ...WORK, ...TEST, sh: 'PROVE > "$SCRATCH/proved"' }]);
  const out = await p.exits(0, ...ONCE, ...flags);
  expect(p.read('../proved')).toContain('Proof: shown');
  expect([level(p), p.changes(), out.includes('Guard')]).toEqual(['shown', [], false]);
});

test('a kill during the send-back loses nothing', async () => {
  const p = shop([]).script(`async (a) => {
    for (const [file, text] of Object.entries(a.n === 1 ? ${JSON.stringify(WORK)} : ${JSON.stringify(TEST)})) a.write(file, text);
    await (a.n === 2 ? a.stall() : a.claim());
  }`);
  await p.interrupt('SIGKILL');
  await p.exits(0, ...ONCE);
  expect([level(p), p.changes()]).toEqual(['shown', []]);
});

test('an empty test that is cited beside a real one shows no criterion', async () => {
  const work = { ...WORK, ...TEST, 'test/negative.test.js': suite('refuses', 'assert.ok(true);') };
  const p = shop([{ ...work, say: cite(1) + cite(2, 'refuses') }], {
    criteria: ['10 off from 100', 'No negative sum'],
  });
  await p.exits(0, ...ONCE);
  expect((await landed(p)).shown.criteria.map(({ state }) => state)).toEqual(['shown', 'not-shown']);
});
