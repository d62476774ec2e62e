import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { acquireLock, readLock } from '../../src/store/lock.ts';
import { bundleScript, scratchDir, startProcess } from '../sys/support.js';

const STARTER = `
  import { acquireLock } from './store/lock.ts';
  console.log(String(process.pid));
  process.stdin.on('data', (dir) => {
    try {
      acquireLock(String(dir), { run: 'other' });
      console.log('won');
    } catch (error) {
      console.log(error.code);
    }
  });`;

/** Leaves a lock whose file has been through `change`. */
function leaveLock(dir, change) {
  acquireLock(dir, { run: 'old' });
  const file = path.join(dir, 'lock', fs.readdirSync(path.join(dir, 'lock'))[0]);
  fs.writeFileSync(file, change(fs.readFileSync(file, 'utf8')));
}

function expectTakeover(dir) {
  expect(readLock(dir)).toBeUndefined();
  acquireLock(dir, { run: 'new' });
  expect(readLock(dir)).toEqual({ pid: process.pid, run: 'new', since: expect.any(Number) });
}

test('a second run is told who holds the lock, until it is released', () => {
  const dir = path.join(scratchDir(), 'state');
  const lock = acquireLock(dir, { run: 'first' });
  expect(() => acquireLock(dir, { run: 'second' })).toThrow(
    expect.objectContaining({
      code: 'locked',
      message: expect.stringContaining(`first (pid ${process.pid})`),
      next: expect.stringContaining('ralph stop'),
    }),
  );
  expect(fs.readdirSync(dir)).toEqual(['lock']);
  lock.release();
  expectTakeover(dir);
  lock.release();
  expect(readLock(dir).run).toBe('new');
});

test.each([
  ['is torn', (text) => text.slice(0, 20)],
  ['is empty', () => ''],
  ['is not a record', () => 'null'],
  ['names a pid that was reused', (text) => JSON.stringify({ ...JSON.parse(text), pid: 1 })],
  ['dates from another boot', (text) => text.replace('"started":"', '"started":"0')],
])('a lock that %s is taken over', (_, change) => {
  const dir = scratchDir();
  leaveLock(dir, change);
  expectTakeover(dir);
});

test('a killed holder’s lock is taken over, even while it is a zombie', async () => {
  const dir = scratchDir();
  const neverReaps = 'exec 3<&0; "$@" <&3 & exec sleep 60';
  const parent = startProcess('sh', ['-c', neverReaps, 'sh', process.execPath, bundleScript(STARTER)]);
  const pid = Number(await parent.line());
  parent.stdin.write(dir);
  await parent.line();
  expect(readLock(dir).pid).toBe(pid);
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => readLock(dir), { timeout: 20_000 }).toBeUndefined();
  expect(process.kill(pid, 0)).toBe(true);
  expectTakeover(dir);
});

test('of simultaneous starters exactly one wins, with or without a dead holder', async () => {
  const script = bundleScript(STARTER);
  const starters = Array.from({ length: 5 }, () => startProcess(process.execPath, [script]));
  const answers = () => Promise.all(starters.map((starter) => starter.line()));
  await answers();
  for (let round = 0; round < 60; round++) {
    const dir = scratchDir();
    if (round % 3 > 0) leaveLock(dir, () => '');
    for (const starter of starters) starter.stdin.write(dir);
    expect((await answers()).sort()).toEqual(['locked', 'locked', 'locked', 'locked', 'won']);
  }
});

test('a state folder that cannot be made is explained', () => {
  expect(() => acquireLock('/dev/null/state', { run: 'a' })).toThrow(expect.objectContaining({ code: 'disk' }));
});
