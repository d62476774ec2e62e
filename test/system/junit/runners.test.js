import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { detectProject, runGate, withJunit } from '../../../src/gates/index.ts';
import { folderWith } from '../../gates/support.js';

function runTests(cwd, gate = withJunit(detectProject(cwd).gates[0], cwd)) {
  return runGate(gate, { cwd, env: {}, timeoutMs: 120_000 });
}

function vitestProject(files) {
  const root = folderWith({ 'package.json': { type: 'module', scripts: { test: 'vitest' } }, ...files });
  fs.symlinkSync(path.join(import.meta.dirname, '../../../node_modules'), path.join(root, 'node_modules'));
  return root;
}

test('vitest', async () => {
  const { result, report } = await runTests(
    vitestProject({
      'broken.test.js': "import './missing.js';",
      'math.test.js': `import { describe, expect, test } from 'vitest';
        describe('add', () => {
          test('<&> "é"', () => console.log('\\x1b[31m]]>\\0'));
          test('fails', () => expect(1).toBe(2));
          test.skip('off', () => {});
          test.todo('later');
        });
        test.each([1, 2])('row', () => {});`,
    }),
  );
  expect(result).toMatchObject({ status: 'fail', tests: { passed: 3, failed: 2, skipped: 2 } });
  expect(report).toEqual({
    'broken.test.js > broken.test.js': 'failed',
    'math.test.js > add > <&> "é"': 'passed',
    'math.test.js > add > fails': 'failed',
    'math.test.js > add > off': 'skipped',
    'math.test.js > add > later': 'skipped',
    'math.test.js > row': 'passed',
    'math.test.js > row (#2)': 'passed',
  });
});

test('vitest, passing without tests', async () => {
  const root = vitestProject({ 'vitest.config.js': 'export default { test: { passWithNoTests: true } };' });
  expect((await runTests(root)).result).toMatchObject({ status: 'pass', tests: { passed: 0, failed: 0, skipped: 0 } });
});

test('pytest, and then a pytest that stops before it writes a report', async () => {
  const root = folderWith({
    'tests/test_math.py': `import pytest

@pytest.fixture
def broken():
    raise OSError

@pytest.mark.parametrize('text', ['a', '<b>'])
def test_row(text): pass

def test_fails(): assert 1 == 2, '\\x1b[31m'

def test_errs(broken): pass

class TestOff:
    @pytest.mark.skip
    def test_skipped(self): pass

    @pytest.mark.xfail
    def test_expected(self): assert False
`,
  });
  expect((await runTests(root)).report).toEqual({
    'tests.test_math > test_row[a]': 'passed',
    'tests.test_math > test_row[<b>]': 'passed',
    'tests.test_math > test_fails': 'failed',
    'tests.test_math > test_errs': 'failed',
    'tests.test_math.TestOff > test_skipped': 'skipped',
    'tests.test_math.TestOff > test_expected': 'skipped',
  });

  fs.writeFileSync(path.join(root, 'conftest.py'), 'import os\nos._exit(0)\n');
  const { result, report } = await runTests(root);
  expect([result.status, report]).toEqual(['pass', undefined]);
});

test("Node's own runner", async () => {
  const root = folderWith({
    'a.test.mjs': `import { describe, it } from 'node:test';
      describe('one', () => it('same', () => {}));
      describe('two', () => it.skip('same', () => {}));`,
  });
  const command = 'node --test --test-reporter=junit --test-reporter-destination=r.xml';
  const { report } = await runTests(root, { name: 'test', command, junit: 'r.xml' });
  expect(report).toEqual({ 'one > same': 'passed', 'two > same': 'skipped' });
});

test('an unhandled rejection in Vitest is a failure of its own', async () => {
  const test =
    "import { test } from 'vitest';\ntest('a', async () => { Promise.reject(new Error('x')); await new Promise((r) => setTimeout(r, 20)); });";
  const { report } = await runTests(vitestProject({ 'a.test.js': test }));
  expect(report).toMatchObject({ 'a.test.js > a': 'passed', 'an error outside any test (#1)': 'failed' });
});

test('so is a Jest file that does not load, which its report leaves out', async () => {
  const jest = path.join(import.meta.dirname, '../jest/node_modules/.bin/jest');
  const root = folderWith({
    'package.json': {},
    'a.test.js': "require('./missing');",
    'b.test.js': "test('b', () => {});",
  });
  const command = `echo '<testsuite><testcase name="b"/></testsuite>' > out.xml; ${jest} --colors`;
  const { report } = await runTests(root, { name: 'test', command, junit: 'out.xml' });
  expect(report).toEqual({ b: 'passed', './a.test.js > failed to run': 'failed' });
});
