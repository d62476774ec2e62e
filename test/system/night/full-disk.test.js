import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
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
