import { expect, test } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { mergeWork } from '../../src/git/merge-work.ts';
import { Trees } from '../../src/git/trees.ts';
import { project } from '../support/project.js';
import { TEN_LINES } from './support.js';

/** The files after a merge of what two scripts do, or else the conflicts. */
async function merged(files, ...scripts) {
  const p = project({}, { empty: true }).commit(files);
  const [ours, theirs] = scripts.map((script) => p.sh(`${script}; git add -A; git write-tree; git reset -q --hard`));
  const trees = new Trees(new Git(p.root), p.dir);
  const { changes, conflicts } = await mergeWork(trees, { base: 'HEAD', ours, theirs });
  if (conflicts.length > 0) return conflicts;
  p.git('read-tree', '-u', '--reset', await trees.patch(ours, changes));
  return Object.fromEntries(p.lines('git ls-files').map((file) => [file, p.read(file)]));
}

const [MOVE, EDIT] = ['mkdir lib; mv a lib/b; sed -i 1s/.*/first/ lib/b', 'echo last >> a'];

test.each([
  [MOVE, EDIT],
  [EDIT, MOVE],
])('an edit follows a move: %s, then %s', async (ours, theirs) => {
  expect(await merged({ a: TEN_LINES }, ours, theirs)).toEqual({
    'lib/b': `${TEN_LINES.replace(/.*/, 'first')}last\n`,
  });
});

test.each([
  ['the same line', MOVE, 'sed -i 1s/.*/other/ a'],
  ['a file that is gone', 'rm a', EDIT],
  ['a name that is taken', 'mv a b', `${EDIT}; echo other > b`],
  ['additions to any other file', 'echo one >> a', 'echo two >> a'],
])('a conflict stays one: %s', async (_, ours, theirs) => {
  expect(await merged({ a: TEN_LINES }, ours, theirs)).toContain('a');
});

test.each([
  ['- old\n', 'echo "- one" >> $F', 'echo "- two" >> $F', '- old\n- one\n- two\n'],
  ['- old', 'printf "\\n- one" >> $F', 'printf "\\n- two" >> $F', '- old\n- one\n- two\n'],
  ['- é\r\n', 'printf "+ one\\r\\n" >> $F', 'printf "+ two\\r\\n" >> $F', '- é\r\n+ one\r\n+ two\r\n'],
  ['- old\n', 'printf "+ one\\n+ two\\n" >> $F', 'echo "+ two" >> $F', '- old\n+ one\n+ two\n'],
  [TEN_LINES, 'sed -i 1d $F; echo one >> $F', 'echo two >> $F', `${TEN_LINES.replace(/.*\n/, '')}one\ntwo\n`],
  [undefined, 'echo one > $F', 'echo two > $F', 'one\ntwo\n'],
])('additions to AGENTS.md are joined: %j, %s', async (before, ours, theirs, after) => {
  const scripts = [ours, theirs].map((script) => `F=AGENTS.md; ${script}`);
  expect(await merged(before ? { 'AGENTS.md': before } : {}, ...scripts)).toEqual({ 'AGENTS.md': after });
});

test('two wordings of one line of AGENTS.md are a conflict', async () => {
  const files = { 'AGENTS.md': 'old\n' };
  expect(await merged(files, 'echo one > AGENTS.md', 'echo two > AGENTS.md')).toEqual(['AGENTS.md']);
});

const [RENAME, ADD] = ['mv test spec', 'mkdir test/deep; echo new > test/deep/b'];

test.each([
  [RENAME, ADD, ['spec/a', 'spec/deep/b']],
  [ADD, RENAME, ['spec/a', 'spec/deep/b']],
  ['mv test/a a', ADD, ['a', 'test/deep/b']],
  [`${RENAME}; mkdir test; echo stays > test/c`, ADD, ['spec/a', 'test/c', 'test/deep/b']],
])('a new file follows a folder that is renamed as a whole: %s, then %s', async (ours, theirs, files) => {
  expect(Object.keys(await merged({ 'test/a': TEN_LINES }, ours, theirs))).toEqual(files);
});

test('a new file whose name is taken in the renamed folder is a conflict', async () => {
  const scripts = [`${RENAME}; echo one > spec/b`, 'echo two > test/b'];
  for (const both of [scripts, scripts.toReversed()])
    expect(await merged({ 'test/a': TEN_LINES }, ...both)).toEqual(['test/b']);
});
