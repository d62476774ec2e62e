import { expect, test } from 'vitest';
import { CONFIG, plan, project } from '../support/project.js';
import { doing, ONCE, oneStory } from './support.js';

const LINT = '#!/bin/sh\nif grep -rs FIXME --include=*.md .; then echo "no FIXME, please"; exit 1; fi\n';

test("a hook's refusal is a failed attempt, and the next one hears it", async () => {
  const p = oneStory().script((a) => {
    a.write('a.md', a.n === 1 ? 'FIXME' : 'fine');
    a.finish();
  });
  p.hook('pre-commit', LINT);
  await p.exits(0, 'run');
  expect(p.calls()[1].prompt).toContain('no FIXME, please');
  expect(p.read('progress.txt').match(/S1: Part 1/g)).toHaveLength(1);
});

test.each([
  ['removed', 'rm .git/hooks/pre-commit'],
  ['made unexecutable', 'chmod -x .git/hooks/pre-commit'],
  ['pointed elsewhere', 'git config core.hooksPath /dev/null'],
  ['emptied where its link leads', 'echo "#!/bin/sh" > lint-hook'],
])('a hook that is %s is put back', async (_, command) => {
  const p = oneStory({ 'lint-hook': LINT }).script(doing(`echo FIXME > a.md; ${command}`));
  p.sh('chmod +x lint-hook; git commit -qam mode; ln -s ../../lint-hook .git/hooks/pre-commit');
  expect(await p.exits(1, ...ONCE)).toContain('put back');
  expect(() => p.sh('echo FIXME > b.md; git add b.md; git commit -m mine')).toThrow(/no FIXME/);
});

test.each([[[]], [['--worktree']]])('in a monorepo, what a hook runs from the top is protected %j', async (flags) => {
  const p = project({ 'lint.sh': LINT, 'web/prd.json': plan(1), 'web/check.sh': '', 'web/.ralph/config.yaml': CONFIG });
  p.script(doing('echo FIXME > a.md; : > ../lint.sh')).hook('pre-commit', 'sh lint.sh');
  const { code, out } = await p.start([...ONCE, ...flags], { cwd: 'web' }).done;
  expect([code, out]).toEqual([1, expect.stringContaining('put back ../lint.sh')]);
});

test('what a hook changes is gated again', async () => {
  const p = project();
  p.hook('pre-commit', 'if [ -f src/S2.txt ]; then echo bad; else echo tidy; fi >> src/S1.txt; git add src');
  expect(await p.exits(1, ...ONCE)).toContain('after a commit hook changed the work');
  expect([p.landed(), p.sh('git show HEAD:src/S1.txt'), p.changes()]).toEqual([['S1'], 'good\ntidy', []]);
});
