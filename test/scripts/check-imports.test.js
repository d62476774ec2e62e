import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../sys/support.js';

function check(file, source) {
  const src = scratchDir();
  fs.mkdirSync(path.dirname(path.join(src, file)), { recursive: true });
  fs.writeFileSync(path.join(src, file), source);
  const script = path.join(import.meta.dirname, '../../scripts/check-imports.js');
  return spawnSync(process.execPath, [script, src], { encoding: 'utf8' });
}

test.each([
  ['core/a.ts', `\nimport fs from 'node:fs';`, 'a.ts:2: imports node:fs'],
  ['loop/a.ts', `import type {\n  Repo,\n} from '../git/repo.ts';`, 'loop may import only loop, core'],
  ['git/deep/a.ts', `export * from '../../plan/index.ts';`, 'git may import only'],
  ['cli/a.ts', `const git = await import('../git/index.ts');`, 'cli may import only'],
  ['app/a.ts', `import 'child_process';`, 'only sys starts processes'],
  ['extras/a.ts', `import '../core/text.ts';`, 'extras has no rule'],
])('%s may not say %j', (file, source, message) => {
  expect(check(file, source)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});

test.each([
  ['sys/a.ts', `import { spawn } from 'node:child_process';`],
  ['cli/a.ts', `import { watch } from '../tui/watch.ts';`],
  ['core/a.ts', `// import('node:fs')\nexport const from = 'zod';`],
])('%s may say %j', (file, source) => {
  expect(check(file, source)).toMatchObject({ status: 0, stderr: '' });
});

test('files may not import each other, even for types', () => {
  expect(check('core/a.ts', `import type { A } from './a.ts';`).stderr).toContain('core/a.ts -> core/a.ts');
});
