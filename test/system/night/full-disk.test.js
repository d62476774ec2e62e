import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { gitFault } from '../../../src/git/git.ts';
import { MODES } from '../../night/support.js';

const script = path.join(import.meta.dirname, 'small-disk.js');
const cases = MODES.flatMap(([mode, flags]) => ['agent', 'gate', 'hook'].map((filler) => [mode, filler, flags]));

test.for(cases)(
  '%s: a disk that the %s fills stops the run, and the next one finishes it',
  async ([, filler, flags]) => {
    const args = ['--map-root-user', '--mount', process.execPath, script, filler, '0', ...flags];
    await expect(promisify(execFile)('unshare', args)).resolves.toMatchObject({ stderr: '' });
  },
);

test('a write for which git gives no reason is put down to the disk only where that is full', async () => {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-disk-'));
  const checkOutOnFullDisk = `mount -t tmpfs -o size=2m tmpfs "$0" && cd "$0" && git init -q && echo 1 > a && git add a
    rm a; cat /dev/zero > ballast 2>/dev/null; echo "$(git checkout-index a 2>&1)"; read -r wait`;
  const shell = spawn('unshare', ['--map-root-user', '--mount', 'sh', '-c', checkOutOnFullDisk, dir]);
  onTestFinished(async () => {
    shell.stdin.end();
    await once(shell, 'exit');
    fs.rmdirSync(dir);
  });
  const said = String(await once(shell.stdout, 'data'));
  expect(said).toContain('unable to write file a');
  expect(gitFault(`/proc/${shell.pid}/root${dir}`, ['checkout-index'], said).message).toMatch(/^The disk is full/);
  expect(gitFault(dir, ['checkout-index'], said).message).toMatch(/^git checkout-index failed/);
});
