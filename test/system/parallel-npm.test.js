import { expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';

const library = (name) => ({
  [`../${name}/package.json`]: JSON.stringify({ name, version: '1.0.0' }),
  [`../${name}/index.js`]: `module.exports = '${name}';\n`,
});

test('a real npm project with a dependency runs in parallel worktrees', async () => {
  const p = project({
    ...library('first'),
    ...library('second'),
    '../home/.npmrc': 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n',
    '.ralph/config.yaml': null,
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ name: 'shop', scripts: { test: 'node --test' } }),
    'first.test.js': "require('first');\n",
    'prd.json': plan([story(1), story(2), ...[3, 4].map((n) => story(n, { dependsOn: ['S1', 'S2'] }))]),
  });
  p.sh(`mkdir vendor; npm pack --pack-destination vendor ../first ../second
    npm install ./vendor/first-1.0.0.tgz; git add -A; git commit -qm dependency`);
  p.script(async (a) => {
    a.raise(a.story);
    await a.wait({ S1: 'S2', S2: 'S1', S3: 'S4', S4: 'S3' }[a.story]);
    if (a.story === 'S1') a.sh('npm install ./vendor/second-1.0.0.tgz');
    a.write(`${a.story}.test.js`, `require('${a.story === 'S2' ? 'first' : 'second'}');\n`);
    a.finish();
  });

  const out = await p.exits(0, 'run', '--parallel', '2', '--max-attempts', '1');
  expect(out).toContain('setup passed');
  expect(p.landed().sort()).toEqual(['S1', 'S2', 'S3', 'S4']);
  expect(new Set(p.calls().map(({ cwd }) => cwd)).size).toBe(2);
  expect([p.changes(), p.lines('git worktree list').length, p.has('node_modules/second')]).toEqual([[], 1, false]);
  await p.exits(0, 'audit');
});
