import { expect, test } from 'vitest';
import { giveUp, makeDirty, refsOf, shop, TEN_LINES, uncommitted, workOf } from './support.js';

test('changes of every kind stay as they were, are saved, and enter no commit', async () => {
  const p = shop(['sed -i s/j/agent/ long.txt; echo more >> tool.sh; chmod +x logo.bin', 'true']);
  const before = makeDirty(p);
  const out = await p.exits(0, 'run');
  expect(uncommitted(p)).toBe(before);
  expect(workOf(p, 'HEAD~')).toEqual(['logo.bin', 'long.txt', 'src/S1.txt', 'tool.sh']);
  expect(workOf(p)).toEqual(['src/S2.txt']);
  expect(p.sh('git show HEAD:long.txt')).toBe(TEN_LINES.replace('j\n', 'agent'));
  expect(p.sh('git ls-tree HEAD tool.sh')).toMatch(/^100644/);
  expect(p.sh('git show HEAD:logo.bin')).toBe('\0\x01');
  expect(p.sh('git log -1')).toContain('Ralph-Tree: dirty');
  const [saved] = refsOf(p, 'saved');
  expect(out).toContain(saved);
  expect(p.sh(`git show ${saved}:drafts/idea.md ${saved}^:long.txt`)).toMatch(/^idea\nstaged\nb\nc/);
});

test('a file with the same lines edited is committed whole, and Ralph says so', async () => {
  const p = shop('sed -i s/mine/ours/ notes.txt; echo more >> draft');
  p.sh('echo mine >> notes.txt; git add notes.txt; echo idea > draft');
  expect(await p.exits(0, 'run')).toMatch(/committed whole.*: draft.*\n.*committed whole.*: notes\.txt/);
  expect(p.sh('git show HEAD:notes.txt HEAD:draft')).toBe('one\nours\nidea\nmore');
  expect(p.changes()).toEqual([]);
});

const ODD_WORK = `rm notes.txt; mkdir notes.txt; echo in > notes.txt/inner; rm -r lib; ln -s kept lib; chmod +x long.txt
  printf '\\0' > new.bin; echo odd > "$(printf 'na\\357ve')"; echo odd > '*'`;
const ODD_FILES = { 'lib/a.js': 'a\n', 'kept/a.js': 'kept\n' };

test('odd work lands beside changes of the user', async () => {
  const p = shop(ODD_WORK, ODD_FILES);
  p.write('mine', 'mine\n');
  await p.exits(0, 'run');
  expect(p.changes()).toEqual(['?? mine']);
  expect(workOf(p)).toHaveLength(9);
});

test('shelving takes out the work alone, and the printed command brings it back', async () => {
  const p = shop(`${ODD_WORK}; echo out > .gitignore; echo built > out`, ODD_FILES);
  p.sh('sed -i s/a/mine/ long.txt; echo idea > draft');
  const before = uncommitted(p);
  giveUp(p);
  expect(await p.exits(1, 'run')).toContain('new.bin');
  p.sh('rm out');
  expect(uncommitted(p)).toBe(before);
  p.sh('git stash -qu');
  p.sh((await p.json('report')).concerns[0].restore);
  expect([p.read('notes.txt/inner'), p.read('lib/a.js'), p.read('long.txt')]).toEqual(['in\n', 'kept\n', TEN_LINES]);
});

test('with autocrlf, the commit has LF and the files keep CRLF', async () => {
  const p = shop("git stash -q; sed -i 's/j/agent/' long.txt");
  p.sh('git config core.autocrlf true; git config core.safecrlf true; rm long.txt; git checkout -q long.txt');
  p.sh('sed -i s/^a/mine/ long.txt');
  await p.exits(0, 'run');
  expect(p.sh('git show HEAD:long.txt')).toBe(TEN_LINES.replace('j\n', 'agent'));
  expect(p.read('long.txt')).toBe(TEN_LINES.replace('a', 'mine').replace('j', 'agent').replaceAll('\n', '\r\n'));
});

test('what the user edits and commits between two runs stays theirs', async () => {
  const p = shop('true').script((a) => {
    if (a.n > 1) return a.finish();
    a.write('half.txt', 'half\n');
    return a.stall();
  });
  await p.interrupt('SIGTERM');
  p.sh('echo fix > fix.txt; git add fix.txt; git commit -qm mine; echo mine >> notes.txt');
  await p.exits(0, 'run');
  expect(p.subjects()).toEqual(['mine', 'feat: [S1] - Part 1']);
  expect(workOf(p)).toEqual(['half.txt', 'src/S1.txt']);
  expect(p.changes()).toEqual([' M notes.txt']);
});

test.each([
  ['outside git', { git: false }, []],
  ['with --no-auto-commit', {}, ['--no-auto-commit']],
])('%s, shelving keeps the earlier stories', async (_, options, flags) => {
  const p = shop(['true', 'rm src/S1.txt; echo bad > src/x'], {}, options);
  p.write('notes.txt', 'mine\n');
  await p.exits(1, 'run', '--max-attempts', '1', ...flags);
  expect([p.lines('ls src'), p.read('notes.txt')]).toEqual([['S1.txt'], 'mine\n']);
  expect(await p.states()).toEqual(['done', 'blocked']);
  expect(p.sh('git log --all --format=%s --grep=feat 2>/dev/null; git branch --list "ralph/*" 2>/dev/null; true')).toBe(
    '',
  );
});
