import fc from 'fast-check';
import { expect, test } from 'vitest';
import { execOften } from '../../src/sys/exec.ts';
import { runInShell } from '../../src/sys/shell-pool.ts';

const run = (words, more) => runInShell({ words, cwd: '/', env: { PATH: process.env.PATH }, ...more });
const awkward = fc.constantFrom(...'\'"\\$`%\n;&|*~#= -0c', 'é', '😀', '$(exit)');
const textOf = (unit) => fc.string({ unit, maxLength: 30 });

test('arguments, variables and input arrive as they are', async () => {
  const property = fc.asyncProperty(
    textOf(awkward),
    textOf(fc.oneof(awkward, fc.constant('\0'))),
    async (word, input) => {
      const env = { PATH: process.env.PATH, WORD: word, UID: '1', 'not-a-name': 'x' };
      const { stdout } = await run(['sh', '-c', 'printf "%s|%s|" "$1" "$WORD"; cat', 'sh', word], { env, input });
      expect(stdout.toString()).toBe(`${word}|${word}|${input}`);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('every byte arrives', async () => {
  const input = Buffer.from(Array.from({ length: 256 }, (_, byte) => [byte, 0x31]).flat());
  expect((await run(['cat'], { input })).stdout).toEqual(input);
});

test('a command gets nothing from the one before', async () => {
  const first = await run(['sh', '-c', 'echo trouble >&2; exit 3'], {
    cwd: '/tmp',
    env: { PATH: process.env.PATH, LEFT: '1' },
  });
  const second = await run(['sh', '-c', 'echo "$LEFT$PWD"; cat']);
  expect([first.code, first.stderr]).toEqual([3, 'trouble\n']);
  expect([second.code, second.stdout.toString(), second.stderr]).toEqual([0, '/\n', '']);
});

test('commands at once keep their large outputs apart', async () => {
  const sizes = [3_000_000, 0, 65_536];
  const replies = await Promise.all(
    sizes.map((size) => run(['dd', 'if=/dev/zero', 'bs=1024', `count=${Math.floor(size / 1024)}`])),
  );
  expect(replies.map(({ stdout }) => stdout.length)).toEqual(sizes.map((size) => size - (size % 1024)));
});

test('a killed shell fails its own command only', async () => {
  expect((await run(['sh', '-c', 'kill -9 $PPID'])).code).toBe(-1);
  expect((await run(['true'])).code).toBe(0);
});

test('a missing command is an error, however often it is called', async () => {
  for (let i = 0; i < 4; i++) await expect(execOften('no-such-command', [])).rejects.toMatchObject({ code: 'ENOENT' });
});
