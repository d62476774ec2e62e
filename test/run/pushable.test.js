import { expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';

test.each([[[]], [['--worktree']]])('a file over 50 MB fails the attempt, and is taken out: %j', async (flags) => {
  const p = project({ 'prd.json': plan(1) }).script((a) => {
    if (a.n === 1) a.sh('truncate -s 51M data.bin notes.txt');
    a.finish();
  });
  const out = await p.exits(0, 'run', ...flags);
  expect(out).toContain('ralph story retry S1 --allow data.bin');
  expect(out).toContain('notes.txt has 51 MB');
  expect(p.filesOf('ralph/shop')).toEqual(['prd.json', 'progress.txt', 'src/S1.txt']);
});

test('a large file lands where it is allowed, moved, or stored by a filter as in LFS', async () => {
  const stories = [story(1, { allow: ['data.bin'] }), story(2)];
  const p = project({ 'prd.json': plan(stories), '.gitattributes': '*.psd filter=store\n' });
  p.git('config', 'filter.store.clean', 'cksum');
  p.script((a) => {
    a.sh(a.n === 1 ? 'truncate -s 51M data.bin art.psd' : 'mv data.bin moved.bin');
    a.finish();
  });
  await p.exits(0, 'run', '--max-attempts', '1');
  expect(p.lines('git ls-files')).toEqual(expect.arrayContaining(['art.psd', 'moved.bin']));
});

test.each([[[]], [['--worktree']]])("core dumps and tools' own files stay out of the commit: %j", async (flags) => {
  const tools = ['.pnpm-store/v3/a', '.yarn/install-state.gz', '.yarn/unplugged/a', 'py/pyvenv.cfg', 'py/bin/pip'];
  tools.push('infra/.terraform/a', 'vendor/bundle/a', 'made/CACHEDIR.TAG', 'made/a', '.aider.chat.history.md');
  const work = ['.yarn/cache/new.zip', '.yarn/patches/a.patch', 'bin/core', 'c/CMakeCache.txt', 'c/CMakeLists.txt'];
  const p = project({ 'prd.json': plan(1), '.yarn/cache/old.zip': 'old' }).give([...tools, ...work]);
  p.script((a) => {
    for (const file of a.data) a.write(file, 'text\n');
    a.write('core.1234', Buffer.from(`7f454c46${'00'.repeat(12)}0400`, 'hex'));
    a.write('src/core', Buffer.from(`cffaedfe${'00'.repeat(8)}04000000`, 'hex'));
    a.finish();
  });
  await p.exits(0, 'run', ...flags);
  expect(p.filesOf('ralph/shop')).toEqual([...work, 'prd.json', 'progress.txt', 'src/S1.txt']);
  expect((await p.ralph('report')).out).toMatch(/is not in the commit:[\s\S]*core\.1234[\s\S]*py\//);
});
