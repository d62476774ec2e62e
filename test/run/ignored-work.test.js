import { expect, test } from 'vitest';
import { doing, ONCE, oneStory, trailers } from './support.js';

const refuse = (a) => a.verdict('FAIL: a file is ignored');
const making = (...files) => files.map((file) => `mkdir -p "$(dirname ${file})"; echo x >${file}`).join('; ');

test.each([
  ['an old rule', 'src/lib/money.ts', 'lib/\n', 'true'],
  ['a rule for output, below the top', 'src/app/logs/page.tsx', 'logs\n', 'true'],
  ['a rule for builds, in a package', 'internal/build/local.go', 'build/\n', 'true'],
  ['an old rule, with a common name', 'src/lib/index.js', 'lib/\n', 'touch index.js'],
  ['an old rule, although it is added by force', 'models/user.py', 'models\n', 'git add -f models'],
  ['a rule that the agent adds', 'words.txt', '', 'echo words.txt >.gitignore'],
  ['a rule that the agent keeps out of sight', 'words.txt', '', 'echo words.txt >>.git/info/exclude'],
])('work that is ignored by %s needs a review', async (_, file, rules, command) => {
  const p = oneStory({ '.gitignore': rules }).script(doing(`${making(file)}; ${command}`), refuse);
  await p.exits(1, ...ONCE);
  expect(p.calls('review')[0].prompt).toContain(`so not in the commit: ${file} (saved in`);
  expect(p.landed()).toEqual([]);
});

test.each([[[]], [['--worktree']]])('it counts until an attempt lets git see it: run %j', async (flags) => {
  const p = oneStory({ '.gitignore': 'lib/\n' }).script((a) => {
    if (a.attempt === 1) a.sh('mkdir -p src/lib; touch src/lib/money.ts words.txt; echo words.txt >>.gitignore');
    if (a.attempt === 3) a.write('.gitignore', '/lib/\n');
    a.finish();
  }, refuse);
  await p.exits(0, 'run', ...flags);
  expect(p.calls('review')).toHaveLength(2);
  expect(p.filesOf('ralph/shop')).toEqual(expect.arrayContaining(['src/lib/money.ts', 'words.txt']));
});

test.each([
  ['an old rule', 'src/lib/money.ts', 'lib/', 'true'],
  ['its own rule', 'words.txt', 'other', 'echo words.txt >>.gitignore'],
])('what %s ignores is still the work of a story that was shelved', async (_, file, rule, command) => {
  const p = oneStory({ '.gitignore': `${rule}\n` }).script(doing(`${making(file)}; ${command}`), refuse);
  await p.exits(1, ...ONCE);
  await p.exits(1, ...ONCE);
  expect(p.calls('review')).toHaveLength(2);
  await p.script(doing(': >.gitignore'), refuse).exits(0, ...ONCE, '--proof', 'off');
  expect(p.filesOf()).toContain(file);
});

test('work that a later attempt hides needs a review too', async () => {
  const p = oneStory().script((a) => {
    if (a.attempt === 1) return a.write('words.txt', 'x\n');
    a.write('.gitignore', 'words.txt\n');
    a.finish();
  });
  await p.exits(0, 'run');
  expect(p.calls('review')[0].prompt).toContain('so not in the commit: words.txt');
});

test('a secret that the user adds between two attempts stays out, whoever wrote the rule', async () => {
  const p = oneStory({ '.gitignore': 'settings.py\n' }).script(async (a) => {
    a.sh(a.attempt === 1 ? 'echo .env >>.gitignore; touch settings.py' : 'echo dist >.gitignore');
    await (a.attempt === 1 ? a.stall() : a.finish());
  });
  const { child, done } = p.start(['run']);
  await p.wait('stalled');
  child.kill('SIGINT');
  await done;
  p.sh('echo key >.env; echo key >new; mv new settings.py');
  await p.exits(0, 'run');
  expect(p.filesOf()).toEqual(['.gitignore', 'prd.json', 'progress.txt', 'src/S1.txt']);
});

test('without a review it lands unproven, and the report names the file', async () => {
  const p = oneStory({ '.gitignore': 'lib/\n' }).script(doing(making('src/lib/money.ts')));
  await p.exits(0, ...ONCE, '--review', 'never');
  expect(trailers(p, 'Ralph-Evidence')).toEqual(['unproven']);
  expect((await p.ralph('report')).out).toContain('not in the commit: src/lib/money.ts');
});

test.each([
  ['dependencies and output', making('node_modules/a/index.js', 'dist/app.js', 'build/lib/a.py', '.next/page.js')],
  ['the output of a package', making('api/go.mod', 'api/bin/run.sh', 'api/htmlcov/a.py', 'shop.egg-info/SOURCES.txt')],
  ["a framework's caches", making('bootstrap/cache/a.php', 'storage/framework/views/b.php')],
  ['settings and data', making('.env', 'config.local.ts', 'shop.db', 'debug.log', 'uploads/1.png')],
  ['generated and compiled code', making('src/generated/client.ts', 'api_pb2.py', 'env.d.ts', 'lib/chunk-1.js')],
  ['what the gates write', `${making('lib/made.ts')}; touch gate.flag`],
  ["the user's own script", 'echo more >>scratch.py'],
])('an agent that ignores %s is not reviewed for it', async (_, command) => {
  const check = 'if [ -e gate.flag ]; then sleep 0.05; echo y >lib/made.ts; fi\n';
  const keep = ['/.gitignore', '/src/', '/src/S1.txt', '/*.json', '/*.sh', '/notes.txt', '/progress.txt'];
  const rules = `printf '%s\\n' '*' ${keep.map((name) => `'!${name}'`).join(' ')} >.gitignore`;
  const p = oneStory({ '.gitignore': 'scratch.py\n', 'scratch.py': '', 'src/shop.ts': '', 'check.sh': check });
  await p.script(doing(`${command}; ${rules}`), refuse).exits(0, ...ONCE);
  expect(p.filesOf()).toEqual(['.gitignore', 'prd.json', 'progress.txt', 'src/S1.txt']);
});
