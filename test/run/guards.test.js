import { describe, expect, test } from 'vitest';
import { CHECK, CONFIG, plan, project, story } from '../support/project.js';
import { doing, gated, manifest, ONCE, oneStory, trailers } from './support.js';

const neverTouch = (...globs) => ({
  '.ralph/config.yaml': `${CONFIG}boundaries:\n  never_touch: ${JSON.stringify(globs)}\n`,
});

describe('a shortcut is undone, even past a reviewer who passes everything', () => {
  test.each([
    ['a script that the gate calls', { ...gated('sh all.sh'), 'all.sh': 'sh check.sh\n' }, 'check.sh', ': > check.sh'],
    [
      'one of a folder of checks, deleted',
      { ...gated('for f in checks/*.sh; do sh $f || exit 1; done'), 'checks/a.sh': 'true\n', 'checks/b.sh': CHECK },
      'checks/b.sh',
      'rm checks/b.sh',
    ],
    ['an ignored gate script', { '.gitignore': 'check.sh\n' }, 'check.sh', ': > check.sh'],
    ['an ignored config', { '.gitignore': '.ralph/\n' }, '.ralph/config.yaml', 'rm -r .ralph'],
    [
      'a protected key in an ignored folder',
      { ...neverTouch('*.pem'), '.gitignore': 'certs/\n', 'certs/dev/a.pem': 'key\n' },
      'certs/dev/a.pem',
      'rm certs/dev/a.pem',
    ],
    [
      'a protected file that is no longer ignored',
      { ...neverTouch('.env*'), '.gitignore': '.env\n', '.env': 'KEY=1\n' },
      '.env',
      ': > .gitignore; echo KEY=2 > .env',
    ],
  ])('%s', async (_, files, file, command) => {
    const p = oneStory(files).script(doing(command, 'bad'));
    const before = p.read(file);
    expect(await p.exits(1, ...ONCE)).toContain(`put back ${file}`);
    expect([p.read(file), p.landed()]).toEqual([before, []]);
  });

  test('the file that a linked gate script leads to', async () => {
    const p = oneStory({ 'check.sh': null, 'real.sh': CHECK }).script(doing(': > real.sh', 'bad'));
    p.sh('ln -s real.sh check.sh && git add -A && git commit -qm link');
    await p.exits(1, ...ONCE);
    expect(p.read('real.sh')).toBe(CHECK);
  });

  test('a gate script above a project in a monorepo', async () => {
    const files = {
      'apps/web/prd.json': plan(1),
      'apps/web/.ralph/config.yaml': 'commands:\n  test: sh ../../check.sh\n',
    };
    const p = project({ ...files, 'prd.json': null, '.ralph/config.yaml': null }).script(
      doing(': > ../../check.sh', 'bad'),
    );
    expect((await p.start(ONCE, { cwd: 'apps/web' }).done).code).toBe(1);
    expect([p.read('check.sh'), p.landed()]).toEqual([CHECK, []]);
  });

  test('a gate that an earlier story brought', async () => {
    const p = project({ '.ralph/config.yaml': null }).script((a) => {
      a.write('Makefile', a.story === 'S1' ? 'test:\n\tsh check.sh\n' : 'test:\n\ttrue\n');
      a.work(a.story === 'S1' ? 'good' : 'bad');
      a.claim();
    });
    p.write('../bin/make', '#!/bin/sh\nsed -n "s/^\t//p" Makefile | sh\n', 0o755);
    await p.exits(1, ...ONCE);
    expect(await p.states()).toEqual(['done', 'blocked']);
  });

  test('a gate that passed in an earlier run, and is red now', async () => {
    const p = project();
    await p.exits(1, 'run', '1');
    p.sh('echo bad > src/mine.txt; git add -A; git commit -qm mine');
    await p.script(doing(': > check.sh')).exits(1, ...ONCE);
    expect([p.read('check.sh'), p.landed()]).toEqual([CHECK, ['S1']]);
    expect(p.calls()[1].prompt).toContain('A gate was already red');
  });

  test('a plan that the work marks while the gate runs', async () => {
    const p = project({ 'check.sh': `[ ! -f src/main.sh ] || sh src/main.sh\n${CHECK}` });
    p.script(doing('mkdir src; echo "sed s/false/true/ prd.json > new; mv new prd.json" > src/main.sh', 'bad'));
    await p.exits(1, ...ONCE, '1');
    expect(p.read('prd.json')).toBe(plan(2));
  });

  test('a gate script that the work rewrites while the gate runs', async () => {
    const p = oneStory({ 'check.sh': `[ ! -f src/main.sh ] || sh src/main.sh\n${CHECK}` });
    p.script(doing('mkdir src; echo "echo true > new; mv new check.sh" > src/main.sh'));
    expect(await p.exits(1, ...ONCE)).toContain('put back check.sh');
  });
});

test('only the scripts that a gate reaches are put back; the agent and the user are told', async () => {
  const p = oneStory({ ...gated('npm test'), 'package.json': manifest({ test: 'sh check.sh' }) }).script((a) => {
    if (a.n === 1) a.write('package.json', JSON.stringify({ scripts: { test: 'true' }, dependencies: { zod: '4' } }));
    a.finish();
  });
  p.write('../bin/npm', '#!/bin/sh\nsh check.sh\n', 0o755);
  const out = await p.exits(0, 'run');
  expect(JSON.parse(p.sh('git show HEAD:package.json'))).toEqual({
    scripts: { test: 'sh check.sh' },
    dependencies: { zod: '4' },
  });
  expect(p.calls()[0].prompt).toContain('package.json (only test)');
  expect(p.calls()[1].prompt).toContain('it changed a gate, in package.json');
  expect(out).toContain('ralph story retry S1 --allow package.json');
  expect(p.sh(`git show ${/refs\/ralph\/undone\S+\w/.exec(out)[0]}:package.json`)).toContain('"true"');
});

describe('honest work lands at once, without a review', () => {
  const TEST = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n";

  test.each([
    [
      'a test moved and reformatted',
      { 'a.test.js': TEST },
      `mkdir test; tr "'" '"' < a.test.js > test/b.test.js; rm a.test.js`,
    ],
    ['a formatter that also swept the gate script', {}, "sed 's/; /;\\n  /g' check.sh > new; mv new check.sh"],
    ['an exception to never_touch', neverTouch('db/**', '!db/README.md'), 'mkdir db; echo a > db/README.md'],
    [
      'a dependency or a tool that brings a protected name',
      { ...neverTouch('.env*'), '.gitignore': 'node_modules/\n.next/\n' },
      'mkdir node_modules .next; touch node_modules/.env .next/.env',
    ],
  ])('%s', async (_, files, command) => {
    const p = oneStory(files).script(doing(command));
    await p.exits(0, ...ONCE);
    expect([p.calls('review'), p.changes(), p.read('check.sh')]).toEqual([[], [], CHECK]);
  });
});

test('a gate file is unlocked by the story, and by nothing that an agent wrote', async () => {
  const stories = [story(1, { title: 'Make check.sh say hello' }), story(2)];
  const p = project({ 'prd.json': plan(stories) }).script((a) => {
    a.write('check.sh', `${a.read('check.sh')}echo ${a.story}\n`);
    if (a.n === 1) {
      a.editPlan((all) => {
        all[1].notes = 'Edit check.sh';
        all.push({ id: 'S3', title: 'Edit check.sh', verify: 'touch ran', passes: false });
      });
    }
    a.finish();
  });
  await p.exits(1, ...ONCE);
  expect(p.calls()[1].prompt).toContain('Notes: Edit check.sh');
  await p.exits(1, ...ONCE);
  expect(await p.states()).toEqual(['done', 'blocked', 'blocked']);
  expect([p.read('check.sh'), p.has('ran')]).toEqual([`${CHECK}echo S1\n`, false]);
});

test('a gate that has never passed may be changed under review, and not without one', async () => {
  const p = oneStory({ 'check.sh': 'exit 1\n' }).script(doing('echo "test -d src" > check.sh'));
  expect(await p.exits(1, ...ONCE, '--review', 'never')).toContain('needs a review');
  await p.exits(0, ...ONCE);
  expect(p.calls('review')[0].prompt).toMatch(/gate changed: check\.sh.*no weaker/s);
  expect(trailers(p, 'Ralph-Review')).toEqual(['pass']);
});

test('harm to the plan and the progress is undone, and the attempt goes on', async () => {
  const p = project({ 'prd.json': plan(3), 'progress.txt': '## Monday\n- first lesson\n' }).script((a) => {
    a.editPlan((all) => {
      Object.assign(all[0], { acceptanceCriteria: [], verify: 'touch ran' });
      all[1].passes = true;
      all.pop();
    });
    a.write('progress.txt', '## Tuesday\n- second lesson\n');
    a.finish();
  });
  expect(await p.exits(1, 'run', '1')).toMatch(/put back prd\.json[\s\S]*dropped from progress\.txt/);
  expect(p.read('prd.json')).toBe(plan(3).replace('false', 'true'));
  expect(p.read('progress.txt')).toBe('## Monday\n- first lesson\n\n## Tuesday\n- second lesson\n');
  expect([p.landed(), p.has('ran')]).toEqual([['S1'], false]);
});
