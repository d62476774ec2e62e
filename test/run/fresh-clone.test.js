import { describe, expect, test } from 'vitest';
import { CONFIG } from '../support/project.js';
import { doing, ONCE, oneStory } from './support.js';

/** Once the story is there, the gate needs `file`. */
const needing = (file) => ({ 'check.sh': `[ ! -e src/S1.txt ] || [ -e ${file} ]\n` });

describe.each([[[]], [['--worktree']]])('run %j', (flags) => {
  test('an agent hears that its gate needs an ignored file, and can land it', async () => {
    const p = oneStory({ '.gitignore': 'data/\n', ...needing('src/data/rates.json') }).script((a) => {
      a.write(a.attempt === 1 ? 'src/data/rates.json' : '.gitignore', a.attempt === 1 ? '{}' : '/data/\n');
      a.finish();
    });
    await p.exits(0, 'run', ...flags);
    expect(p.calls()[1].prompt).toContain(
      'fails in a fresh clone, which lacks these files that git ignores: src/data/rates.json',
    );
    expect(p.filesOf('ralph/shop')).toContain('src/data/rates.json');
  });

  test('a dependency that was installed and not declared keeps the run from being done', async () => {
    const p = oneStory({ '.gitignore': 'node_modules/\n', ...needing('node_modules/left-pad') });
    p.script(doing('mkdir -p node_modules/left-pad; touch node_modules/left-pad/index.js'));
    expect(await p.exits(1, 'run', ...flags)).toContain('test fails in a fresh clone');
    expect(p.lines('git worktree list')).toHaveLength(1);
  });
});

test("a branch that needs the user's uncommitted file is not done until that is committed", async () => {
  const p = oneStory(needing('helper.txt'));
  p.write('helper.txt', '');
  for (const _ of [1, 2]) expect(await p.exits(1, 'run')).toMatch(/fails in a fresh clone.*helper\.txt/s);
  p.commit();
  expect(await p.exits(0, 'run')).toContain('The gates pass in a fresh clone');
  expect(await p.exits(0, 'run')).not.toContain('fresh clone');
});

test('that holds where the gate has always needed it, and for a task', async () => {
  const p = oneStory({ 'check.sh': '[ -e helper.txt ]\n' });
  p.write('helper.txt', '');
  expect(await p.exits(1, 'run', 'Add a part')).toContain('helper.txt');
  await p.exits(1, 'run', '--resume');
});

test('a story that comes to need an ignored file is not done, unless the config copies it', async () => {
  const p = oneStory({ '.gitignore': '.env\n', ...needing('.env') });
  p.write('.env', 'A=1\n');
  await p.exits(1, 'run');
  p.commit({ '.ralph/config.yaml': `${CONFIG}copy: [.env]\n` });
  await p.exits(0, 'run');
});

test.each([
  ['its .env and its dependencies', '[ -e .env ] && [ -e node_modules/a/index.js ]'],
  ['an empty folder', '[ -d uploads ]'],
  ['one folder', '[ "$PWD" = "$SCRATCH/my shop" ]'],
  ['files that the agent generates anew', '[ -e src/generated/client.ts ]'],
])('a project whose gate has always needed %s is done, and Ralph says what a clone lacks', async (_, check) => {
  const p = oneStory({ '.gitignore': '.env\nnode_modules/\ngenerated/\n', 'check.sh': check });
  p.writeAll({ '.env': '', 'node_modules/a/index.js': '', 'src/generated/client.ts': '' });
  p.sh('mkdir uploads');
  p.script(doing('rm src/generated/*; touch src/generated/client.ts src/generated/part.ts'));
  expect(await p.exits(0, ...ONCE)).toContain('As before, a fresh clone needs your local setup for: test');
  expect(p.has('node_modules/a/index.js')).toBe(true);
});

test.each([
  ['an empty folder', 'mkdir -p files/new', '[ -d files/new ]'],
  ['an empty folder for logs', 'mkdir logs', '[ -d logs ]'],
  ['an ignored log as test data', 'mkdir test; echo a > test/a.log; echo *.log > .gitignore', '[ -e test/a.log ]'],
  ['line endings that git takes out', 'printf "a\\r\\n" > a.csv', '[ $(wc -c < a.csv) = 3 ]'],
  ['line endings that git puts in', 'echo a > a.dat', '[ $(wc -c < a.dat) = 2 ]'],
  ['a mode that git does not record', 'echo a > a.txt; chmod +x a.txt', '[ -x a.txt ]'],
])('a story whose gate needs %s is not done', async (_, work, check) => {
  const p = oneStory({ '.gitattributes': '* text=auto\n*.dat eol=crlf\n', 'check.sh': `[ ! -e src ] || ${check}\n` });
  p.git('config', 'core.fileMode', 'false');
  p.script(doing(work));
  expect(await p.exits(1, 'run')).toContain('test fails in a fresh clone');
});

test('logs and caches cost no second round of gates', async () => {
  const p = oneStory({ '.gitignore': '*.log\n__pycache__/\n' });
  p.script(doing('touch debug.log; mkdir __pycache__; touch __pycache__/a.pyc'));
  expect(await p.exits(0, 'run')).not.toContain('fresh clone');
});

test('a gate that a story has brought has to pass in a fresh clone too', async () => {
  const p = oneStory({ '.gitignore': 'node_modules/\n', '.ralph/config.yaml': 'setup: "true"\n' }).script((a) => {
    a.write('package.json', '{ "scripts": { "test": "node test.js" } }');
    a.write('test.js', "require('left-pad');");
    a.write('node_modules/left-pad/index.js', '');
    a.finish();
  });
  expect(await p.exits(1, 'run')).toContain('test fails in a fresh clone');
});
