// The user's bytes, through whole runs.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { plan, project } from '../support/project.js';

const PATTERNS = '## Codebase Patterns\n- keep it naïve\n';
const STRAY = Buffer.concat([Buffer.from(PATTERNS), Buffer.from('\n## Earlier\n- \x93caf\xe9\x94\n', 'latin1')]);
const UTF16 = Buffer.from(`\ufeff${PATTERNS}\n## Earlier\n- “café”\n`, 'utf16le').swap16();

function committed(p, file = 'progress.txt') {
  p.sh(`git show ralph/shop:${file} > ../shown`);
  return fs.readFileSync(p.at('../shown'));
}

describe.each([
  ['the checkout', ['run']],
  ['a worktree', ['run', '--worktree']],
])('in %s', (_, run) => {
  test('progress with stray bytes reaches the prompt, and keeps them when the agent adds UTF-8', async () => {
    const p = project({ 'progress.txt': STRAY }).script((a) => {
      a.sh(`printf '\\n## ${a.story}\\n- thé 茶\\n' >> progress.txt`);
      a.finish();
    });
    expect(await p.exits(0, ...run, '--dry-run')).toContain('“café”');
    await p.exits(0, ...run);
    expect(p.calls()[1].prompt).toMatch(/keep it naïve.*“café”.*thé 茶/s);
    expect(committed(p)).toEqual(Buffer.concat([STRAY, Buffer.from('\n## S1\n- thé 茶\n\n## S2\n- thé 茶\n')]));
  });

  test.each([
    ['stray bytes', STRAY],
    ['UTF-16', UTF16],
  ])('uncommitted progress with %s comes back after its removal and a kill', async (_, bytes) => {
    const p = project({ 'prd.json': plan(1) }).script(async (a) => {
      a.sh('rm progress.txt');
      if (a.n === 1) await a.stall();
      a.finish();
    });
    p.write('progress.txt', bytes);
    await p.interrupt('SIGKILL', run);
    await p.exits(0, ...run);
    expect(p.calls()[1].prompt).toMatch(/keep it naïve.*“café”/s);
    expect(committed(p).subarray(0, bytes.length)).toEqual(bytes);
  });
});

test('a gate file of which a part is put back keeps its other bytes', async () => {
  const text = Buffer.from('\xef\xbb\xbf{ "author": "Ren\xe9", "scripts": { "test": "sh check.sh" } }\n', 'latin1');
  const files = { 'prd.json': plan(1), 'package.json': text, '.ralph/config.yaml': 'commands:\n  test: npm test\n' };
  const p = project(files).script((a) => {
    if (a.n === 1) a.sh(`LC_ALL=C sed -i 's/sh check.sh/true/; s/author/editor/' package.json`);
    a.finish();
  });
  await p.exits(0, 'run');
  expect(committed(p, 'package.json').toString('latin1')).toBe(text.toString('latin1').replace('author', 'editor'));
});
