import { expect, test } from 'vitest';
import { plan, useServer } from './support/index.js';

const fleet = useServer();

test('a worker sends untested work back, and the report has its proof', async () => {
  const files = { 'prd.json': plan(1), '.ralph/config.yaml': 'commands:\n  test: node --test\n' };
  const p = fleet(files).script((a) => {
    a.write('twice.js', 'exports.twice = (n) => n * 2;\n');
    const body = "require('node:assert').equal(require('./twice.js').twice(3), 6)";
    if (a.n > 1) a.write('twice.test.js', `require('node:test')('doubles', () => ${body});\n`);
    a.claim();
  });
  await p.worker('ant');
  await p.run(0, '--max-attempts', '1');
  const [{ shown }] = (await p.json('report')).landed;
  expect([shown.level, p.calls().length, p.calls('review')]).toEqual(['shown', 2, []]);
});

test('a dependency that only a worker has keeps the run from being done', async () => {
  const check = '[ ! -e src/S1.txt ] || [ -e node_modules/left-pad ]\n';
  const p = fleet({ 'prd.json': plan(1), '.gitignore': 'node_modules/\n', 'check.sh': check }).script((a) => {
    a.write('node_modules/left-pad/index.js', '');
    a.finish();
  });
  await p.worker('ant');
  expect(await p.run(1)).toContain('test fails in a fresh clone');
});
