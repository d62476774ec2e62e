import { expect, test } from 'vitest';
import { random } from '../support/keys.js';
import { plan, project } from '../support/project.js';

const KEY = random('key');

test.for([[[]], [['--worktree']]])('a file in Git LFS lands, but not with a secret: run %j', async ([flags]) => {
  const p = project({ 'prd.json': plan(2), '.gitignore': '.env\n', '.env': `PAY_SECRET=${KEY}\n` }).give({ KEY });
  p.sh('git lfs install && git lfs track "*.db" && git add .gitattributes && git commit -qm "Use LFS"');
  p.script((a) => {
    a.write(`${a.story}.db`, `\0rows\0${a.story === 'S2' ? a.data.KEY : 'none'}\0`);
    a.finish();
  });
  const { out } = await p.ralph('run', '--max-attempts', '1', ...flags);
  expect(p.landed('--branches')).toEqual(['S1']);
  expect(p.git('show', 'ralph/shop:S1.db')).toContain('oid sha256:');
  expect(out).toContain('S2.db holds a secret, PAY_SECRET');
});
