// The project that `ralph demo` works on: a small library that splits a restaurant bill.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { shellQuote } from '../../core/text.ts';
import { Git, RALPH_IDENTITY } from '../../git/git.ts';
import { writeAtomic } from '../../sys/files.ts';
import { packageFile } from '../../sys/package.ts';

const story = (n: number, title: string, description: string, criterion: string) => ({
  id: `US-00${n}`,
  title,
  description,
  acceptanceCriteria: [criterion, 'Tests pass'],
  priority: n,
  passes: false,
});

const PLAN = {
  project: 'split-the-bill',
  branchName: 'ralph/split-the-bill',
  userStories: [
    story(1, 'Add a tip', 'src/tip.js exports withTip(cents, percent)', 'withTip(1999, 15) is 2299'),
    story(2, 'Split a total', 'src/split.js exports split(cents, people)', 'split(1000, 3) is [334, 333, 333]'),
    story(3, 'Show an amount', 'src/format.js exports format(cents)', 'format(1205) is "$12.05"'),
  ],
};

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

const FILES = {
  'package.json': json({ name: PLAN.project, private: true, type: 'module' }),
  'prd.json': json(PLAN),
  '.ralph/config.yaml': 'commands:\n  test: node --test --test-reporter=spec\n',
  'src/total.js': 'export const total = (prices) => prices.reduce((sum, cents) => sum + cents, 0);\n',
  'test/total.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from '../src/total.js';

test('total', () => assert.equal(total([450, 1549]), 1999));
`,
};

/** So that the demo works whatever the user's own git is set up to do. */
const GIT_SETTINGS = {
  'user.name': RALPH_IDENTITY.GIT_AUTHOR_NAME,
  'user.email': RALPH_IDENTITY.GIT_AUTHOR_EMAIL,
  'commit.gpgsign': 'false',
  'core.hooksPath': '.git/hooks',
};

/** Returns its folder. */
export async function createDemoProject(): Promise<string> {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-demo-')));
  for (const [file, text] of Object.entries(FILES)) writeAtomic(path.join(root, file), text, { durable: false });
  const git = new Git(root);
  await git.bytes(['init', '--quiet', '--template=', '--initial-branch=main']);
  for (const setting of Object.entries(GIT_SETTINGS)) await git.bytes(['config', ...setting]);
  await git.bytes(['add', '--all', '--force']);
  await git.bytes(['commit', '--quiet', '--message=Add up a bill']);
  return root;
}

export const scriptedAgentCommand = (): string =>
  [process.execPath, packageFile('dist', 'demo-agent.js')].map(shellQuote).join(' ');
