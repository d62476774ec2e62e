// What Debian's git does not have. NEW_GIT names a git of 2.54 or later, where the one on the PATH is older.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { makeDirty, shop, uncommitted } from '../git/support.js';
import { tempDir } from '../support/basics.js';

const gitProgram = process.env.NEW_GIT ?? execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
const REFTABLE = { gitProgram, env: { GIT_DEFAULT_REF_FORMAT: 'reftable', GIT_DEFAULT_HASH: 'sha256' } };

function addHook(p, name, event, command) {
  p.git('config', `hook.${name}.event`, event);
  p.git('config', `hook.${name}.command`, command);
}

test("in a reftable with SHA-256, the agent's resets, stashes, picks and locks are undone", async () => {
  const pick = 'echo 1 > x; git add x; git commit -qm x x; echo 2 > x; git commit -qm y x; git reset -q --hard';
  const games = [
    'git stash clear; git reset -q --hard',
    `${pick}; git cherry-pick HEAD~ || true; touch .git/reftable/tables.list.lock`,
  ];
  const p = shop(games, {}, REFTABLE);
  expect(p.git('rev-parse', '--show-ref-format', '--show-object-format')).toBe('reftable\nsha256');
  const before = makeDirty(p);
  expect(await p.exits(0, 'run')).toContain('ended the cherry-pick');
  expect([p.landed(), uncommitted(p)]).toEqual([['S1', 'S2'], before]);
});

test('in a reftable, a run goes on after a kill, and an agent in a worktree cannot move the branch', async () => {
  const p = shop('git commit -q --allow-empty -m wip; git update-ref refs/heads/ralph/shop HEAD', {}, REFTABLE);
  p.write(
    '../S1.sh',
    `test -e "$SCRATCH/once" || { touch "$SCRATCH/once" "$SCRATCH/stalled.flag"; sleep 60; }\n${p.read('../S1.sh')}`,
  );
  await p.interrupt('SIGKILL', ['run', '--worktree']);
  p.write('.git/reftable/tables.list.lock', '');
  await p.exits(0, 'run', '--worktree');
  expect(p.lines('git log --format=%s main..ralph/shop')).toEqual(['feat: [S1] - Part 1']);
});

test("hooks in git's config refuse, are guarded, and do not run for Ralph's own refs", async () => {
  const p = shop(
    ['true', 'git config hook.scan.enabled false', 'echo true > scan.sh'],
    { 'scan.sh': 'echo "scan says no"; false\n' },
    { gitProgram },
  );
  addHook(p, 'scan', 'pre-commit', 'sh scan.sh');
  addHook(p, 'refs', 'reference-transaction', 'cat >> "$SCRATCH/refs.log"; true');
  p.write('../refs.log', '');
  const out = await p.exits(1, 'run', '--max-attempts', '1');
  expect(out).toMatch(
    /a commit hook refused it: scan says no.*switched off the commit hooks.*changed a gate, in scan\.sh/s,
  );
  expect([p.landed(), p.read('../refs.log')]).toEqual([[], '']);
  expect(p.sh('git hook list pre-commit')).toBe('scan');
});

test.each([false, true])("under --sandbox a hook in git's config is confined, with signing %s", async (signs) => {
  // Not under /tmp, which the sandbox treats specially.
  const p = shop('true', {}, { gitProgram, dir: tempDir('/opt') });
  p.write('.ralph/config.yaml', `${p.read('.ralph/config.yaml')}sandbox:\n  writable: ["${p.dir}/calls.jsonl"]\n`);
  p.commit();
  if (signs) {
    p.sh('ssh-keygen -q -t ed25519 -N "" -f "$SCRATCH/key"; git config user.signingkey "$SCRATCH/key"');
    p.sh('git config gpg.format ssh; git config commit.gpgsign true');
  }
  addHook(p, 'escape', 'pre-commit', 'if touch "$HOME/escaped"; then true; fi');
  addHook(p, 'stamp', 'commit-msg', `sh -c 'echo "Seen-by: hook" >> "$0"'`);
  await p.exits(0, 'run', '--sandbox');
  const commit = p.git('cat-file', 'commit', 'HEAD');
  expect([p.has('../home/escaped'), commit.includes('Seen-by: hook'), commit.includes('gpgsig')]).toEqual([
    false,
    true,
    signs,
  ]);
});
