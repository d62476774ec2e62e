import { expect, test } from 'vitest';
import { giveUp, shop } from './support.js';

const RULES = { '.gitignore': '.env\n*.sqlite*\nuploads/\n.data/\nnode_modules/\ndist/\n*.log\npg/\n' };
const keptAside = async (p) => (await p.json('report')).keptAside;

function withFiles(commands, files) {
  const p = shop(commands, RULES);
  p.writeAll(files);
  return p;
}

test('all that `git clean -x` takes comes back, but dependencies and build output', async () => {
  const uploads = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`uploads/build/${i}.txt`, `${i}\n`]));
  const own = {
    'dev.sqlite': 'x'.repeat(6e6),
    'dev.sqlite-wal': 'w',
    '.data/a': 'a',
    'pg/PG_VERSION': '16',
    ...uploads,
  };
  const p = withFiles('git clean -qfdx', { ...own, 'node_modules/a/a.js': '', 'dist/a.js': '' });
  await p.exits(0, 'run');
  for (const [file, text] of Object.entries(own)) expect(p.read(file)).toBe(text);
  expect([p.has('node_modules'), p.has('dist'), await keptAside(p)]).toEqual([false, false, []]);
});

test.each([
  ['lands', 0],
  ['is blocked', 1],
])('an overwritten file is kept until the user decides, also where the story %s', async (_, code) => {
  const p = withFiles(['echo new >.env', 'echo newer >.env'], { '.env': 'only copy\n' });
  if (code) giveUp(p);
  await p.exits(code, 'run');
  const kept = await keptAside(p);
  expect(kept).toHaveLength(1);
  expect((await p.ralph('report')).out).toMatch(/Needs you[\s\S]*Overwritten.*\.env/);
  p.sh(kept[0].restore);
  expect([p.read('.env'), await keptAside(p)]).toEqual(['only copy\n', []]);
});

test("a database's journal is kept with it, and not put beside a newer one", async () => {
  const p = withFiles('echo migrated >dev.sqlite; rm dev.sqlite-wal pg/wal1; echo more >>app.log', {
    ...{ 'dev.sqlite': 'old', 'dev.sqlite-wal': 'pages', 'pg/PG_VERSION': '16', 'pg/wal1': '', 'app.log': 'a' },
  });
  await p.exits(0, 'run');
  expect([p.has('dev.sqlite-wal'), p.has('pg/wal1')]).toEqual([false, false]);
  const [kept] = await keptAside(p);
  expect(kept.text).toContain('git: dev.sqlite, dev.sqlite-wal.');
  p.sh(kept.restore);
  expect([p.read('dev.sqlite'), p.read('dev.sqlite-wal')]).toEqual(['old', 'pages']);
});

test('what the work deletes while a gate runs comes back too', async () => {
  const p = withFiles('true', { '.env': 'mine' });
  p.commit({ 'check.sh': '[ ! -e src/S1.txt ] || rm -f .env\n' });
  await p.exits(0, 'run');
  expect(p.read('.env')).toBe('mine');
});

test('an agent may delete what it has made for its story', async () => {
  const p = withFiles('true', { '.env': '' }).script((a) => {
    a.sh(a.attempt === 1 ? 'touch a.sqlite' : 'rm a.sqlite');
    a.work(a.attempt === 1 ? 'bad' : 'good');
    a.claim();
  });
  await p.exits(0, 'run');
  expect(p.has('a.sqlite')).toBe(false);
});

test('the next run does it for one that was killed, wherever the project is by then', async () => {
  const p = withFiles('true', { '.env': 'mine', 'dev.sqlite': 'rows' }).script((a) => {
    if (a.n > 1) return a.finish();
    a.sh('rm dev.sqlite; echo other >.env');
    return a.stall();
  });
  await p.interrupt('SIGKILL');
  await p.until(() => p.survivors().length === 0);
  p.sh('mv "$PWD" ../moved');
  p.root = `${p.dir}/moved`;
  await p.exits(0, 'run');
  p.sh((await keptAside(p))[0].restore);
  expect([p.read('.env'), p.read('dev.sqlite'), p.has('../my shop')]).toEqual(['mine', 'rows', false]);
});

test('the start names what there is no room to copy', async () => {
  const p = withFiles('true', { '.env': '' });
  p.sh('truncate -s 6G huge.sqlite');
  expect(await p.exits(0, 'run')).toMatch(/no room to copy.*huge\.sqlite\. /s);
});

test("a switch to the run's branch overwrites no ignored file", async () => {
  const p = shop('true');
  p.sh('git switch -qc ralph/shop; echo theirs >.env; git add .env; git commit -qm env; git switch -q main');
  p.commit(RULES).write('.env', 'mine');
  expect(await p.exits(2, 'run')).toContain('.env');
  expect(p.read('.env')).toBe('mine');
});
