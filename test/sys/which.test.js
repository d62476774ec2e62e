import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { which } from '../../src/sys/which.ts';
import { scratchDir } from './support.js';

test('finds the first executable file, past folders and plain files of that name', () => {
  const dirs = [scratchDir(), scratchDir(), scratchDir()];
  const [folder, plain, program] = dirs.map((dir) => path.join(dir, 'tool'));
  fs.mkdirSync(folder);
  fs.writeFileSync(plain, '');
  fs.writeFileSync(program, '', { mode: 0o755 });
  expect(which('tool', { PATH: dirs.join(':') })).toBe(program);
  expect(which(program, {})).toBe(program);
  expect(which('tool', {})).toBeUndefined();
});
