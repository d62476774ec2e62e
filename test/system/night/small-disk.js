// Runs in a mount namespace of its own. It puts a project on a small disk, which FILLER fills during the second story,
// up to FREE_KB. Usage: small-disk.js FILLER FREE_KB [FLAGS...]
import assert from 'node:assert/strict';
import { assertUnharmed, busyProject } from '../../night/ordeal.js';

const [filler, freeKb, ...flags] = process.argv.slice(2);
const p = busyProject();
p.sh('cp -a . ../copy && mount -t tmpfs -o size=4m tmpfs "$PWD" && cp -a ../copy/. "$PWD"');
try {
  const ballast = p.at('.git/ballast');
  p.write(
    '../fill.sh',
    `[ "$1" = ${filler} ] && [ -f src/S2.txt ] && mkdir "$SCRATCH/filled" 2>/dev/null || exit 0
     cat /dev/zero > '${ballast}' 2>/dev/null; truncate -s -${freeKb}K '${ballast}'`,
  );
  p.hook('pre-commit', 'sh "$SCRATCH/fill.sh" hook');
  p.script((a) => {
    a.finish();
    a.sh('sh "$SCRATCH/fill.sh" agent');
  });
  const run = ['run', '--max-attempts', '1', '--verify-command', 'sh "$SCRATCH/fill.sh" gate', ...flags];

  const out = await p.exits(1, ...run);
  assert.match(out, /The disk is full/);
  assert.deepEqual(p.survivors(), []);
  assert.ok(!(await p.states()).includes('blocked'), out);
  assert.match(await p.exits(1, ...run), /The disk is full|disk has room/);

  p.sh('rm .git/ballast');
  await p.exits(0, ...run);
  assertUnharmed(p);
} finally {
  p.sh('cd / && umount -l "$OLDPWD"');
  p.remove();
}
