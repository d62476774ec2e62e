import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitCommandLine, withoutFlag } from '../../src/app/command-line.ts';
import { quoteForAnyShell, remoteArguments } from '../../src/app/ssh.ts';
import { AWKWARD_WORDS } from './support.js';

test.each([
  ['-p app status', { project: 'app', rest: ['status'] }],
  ['status -papp --json', { project: 'app', json: true, rest: ['status'] }],
  ['--project=app --host box run 3', { project: 'app', host: 'box', rest: ['run', '3'] }],
  ['say --host=box -- -p --json', { host: 'box', rest: ['say', '--', '-p', '--json'] }],
  ['status --host', { rest: ['status', '--host'] }],
  ['run --prd a --pick agent', { rest: ['run', '--prd', 'a', '--pick', 'agent'] }],
])('the options of every command are set apart: %s', (typed, expected) => {
  expect(splitCommandLine(typed.split(' '))).toEqual({ json: false, ...expected });
});

test.each([
  ['-p app run 3', '--project=app run --detach 3'],
  ['loop -- --no-detach', 'loop --detach -- --no-detach'],
  ['run --no-detach', 'run --no-detach'],
  ['run --dry-run', 'run --dry-run'],
  ['say run --json', '--json say run'],
])('only a remote run or loop detaches by default: %s', (typed, sent) => {
  expect(remoteArguments(splitCommandLine(`--host box ${typed}`.split(' '))).join(' ')).toBe(`--host=local ${sent}`);
});

test('a flag after -- is text', () => {
  expect(withoutFlag(['loop', '--detach', '--', '--detach'], '--detach')).toEqual(['loop', '--', '--detach']);
});

test('any word comes through a shell as it went in', () => {
  const pieces = fc.array(fc.oneof(fc.constantFrom(...AWKWARD_WORDS), fc.string({ maxLength: 4 })), { maxLength: 5 });
  const words = fc.sample(pieces, { seed: 7, numRuns: 500 }).map((parts) => parts.join(''));
  const script = `printf '%s\\0' ${words.map(quoteForAnyShell).join(' ')}`;
  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' }).split('\0').slice(0, -1)).toEqual(words);
});
