import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/parse.ts';
import { INPUT_LIMITS, limitOf } from '../../src/core/limits.ts';
import { project } from '../support/project.js';
import { oneStory } from './support.js';

test.each([
  ['config', '.ralph/config.yaml', ['run']],
  ['plan', 'prd.json', ['run']],
  ['progress', 'progress.txt', ['run']],
  ['prompt', 'PROMPT.md', ['run']],
  ['prd', 'big.md', ['prd', 'convert', 'big.md']],
  ['manifest', 'package.json', ['run']],
  ['projects', '../home/.config/ralph/projects', ['projects']],
  ['skill', '.claude/skills/ralph-prd/SKILL.md', ['update-skills']],
])('a %s of 3 GB is refused unread', async (kind, file, args) => {
  const p = project({ '.ralph/config.yaml': null });
  p.write(file, '{"userStories":');
  fs.truncateSync(p.at(file), 3 * 1024 ** 3);
  const out = await p.exits(2, ...args);
  expect(out).toContain(`${path.basename(file)} is larger than ${limitOf(kind)}`);
  expect(fs.statSync(p.at(file)).size).toBe(3 * 1024 ** 3);
});

test.each(['.ralph/config.yaml', 'prd.json', 'progress.txt'])('%s may be no pipe and no device', async (file) => {
  const p = project();
  for (const make of ['mkfifo', 'ln -s /dev/zero']) {
    p.sh(`rm -f ${file}; ${make} ${file}`);
    expect(await p.exits(2, 'run', '--prd', 'prd.json')).toContain('a pipe or a device');
  }
});

test.each(['say', 'add-rule'])('%s refuses a text that is too long', async (command) => {
  expect(await project().exits(2, command, 'x'.repeat(INPUT_LIMITS.text.bytes + 1))).toContain('larger than 100 KB');
});

test('progress that outgrows its limit during a run is kept whole', async () => {
  const p = oneStory().script((a) => {
    a.write('progress.txt', `## Long\n${`${'words '.repeat(200)}\n`.repeat(18_000)}`);
    a.finish();
  });
  await p.exits(0, 'run');
  expect(await p.exits(2, 'run')).toContain('Move its older entries');
  expect(p.read('progress.txt').length).toBeGreaterThan(INPUT_LIMITS.progress.bytes);
});

test.each([
  ['more than 2000 keys', `commands:\n${Array.from({ length: 20_000 }, (_, n) => ` k${n}: a\n`).join('')}`],
  ['more than 100 aliases', `model: &a x\nrules:\n${'- *a\n'.repeat(40_000)}`],
])('a config with %s is refused', (words, text) => {
  expect(() => parseConfig(Buffer.from(text), { file: 'config.yaml' })).toThrow(words);
});
