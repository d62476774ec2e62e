import { expect, test } from 'vitest';
import { namesFile } from '../../src/core/permission.ts';
import { anyText, holds } from './support.js';

const unlocks = (text) => namesFile([text], 'ci/gate.sh', ['sh ci/gate.sh']);

test.each([
  'Make ci/gate.sh print a summary',
  'Speed up `gate.sh`.',
  './ci/gate.sh must not print warnings',
  'Make gate.sh pass the --strict flag on',
  'Change `sh ci/gate.sh` to check the docs too',
  'Do not touch the README. Add a step to gate.sh.',
])('%j unlocks the file', (text) => expect(unlocks(text)).toBe(true));

test.each([
  'Add a login page',
  '`sh ci/gate.sh` passes',
  'Make gate.sh pass',
  'gate.sh exits with 0',
  'Keep gate.sh green',
  'Run ./ci/gate.sh before you finish',
  'Verify with gate.sh',
  'Do not change gate.sh',
  'Don’t edit `sh ci/gate.sh`',
  'Avoid modifying gate.sh',
  'Fix the code, not gate.sh',
  'gate.sh must not be edited',
  'Leave gate.sh alone',
  'Rewrite other/gate.sh, my-gate.sh and gate.sh.bak',
])('%j does not', (text) => expect(unlocks(text)).toBe(false));

test('a script whose name is a plain word has to be named as a file', () => {
  const named = (text) => namesFile([text], 'bin/test', []);
  expect(['Add a test', 'Extend `test`', 'Extend bin/test'].map(named)).toEqual([false, true, true]);
});

test('any path can be asked about, and text without its name never unlocks it', () => {
  holds(anyText, anyText, (text, name) => expect(namesFile([text], `${name}/gate(1).sh`, [text])).toBe(false));
});
