import { expect, test } from 'vitest';
import { CHECK, CONFIG, plan, project, story } from '../support/project.js';
import { doing, ONCE, oneStory, trailers } from './support.js';

test('each story lands as one commit, by dependencies and priority', async () => {
  const stories = [story(1, { priority: 9 }), story(2, { priority: 1, dependsOn: ['S3'] }), story(3, { priority: 2 })];
  const p = project({
    'prd.json': plan(stories),
    'PROMPT.md': 'Use the house style.\n',
    'progress.txt': '## Codebase Patterns\n- validate with zod\n',
    'check.sh': `date > coverage.xml\n${CHECK}`,
    '.ralph/config.yaml': `${CONFIG}  lint: "true"\nrules: [use server actions]\n`,
  });
  expect(await p.exits(0, 'run')).not.toContain('\x1b');
  expect(p.subjects()).toEqual(['feat: [S3] - Part 3', 'feat: [S2] - Part 2', 'feat: [S1] - Part 1']);
  expect(p.filesOf()).toEqual(['prd.json', 'progress.txt', 'src/S1.txt']);
  expect(p.sh('git log -1 --format=%b')).toMatch(
    /^Summary: Wrote S1.*\n\nRalph-Story: S1\nRalph-Gates: lint=pass test=pass\nRalph-Proof: exempt\nRalph-Engine: claude\nRalph-Run: \S+$/s,
  );
  expect([p.sh('git branch --show-current'), p.calls('review')]).toEqual(['ralph/shop', []]);

  const { prompt, env } = p.calls()[1];
  expect(prompt).toMatch(/^Use the house style.*`sh check.sh`.*server actions.*with zod.*Wrote S3.*src\/S2.txt says/s);
  expect(env).toMatchObject({
    RALPH_ROLE: 'implement',
    RALPH_STORY_ID: 'S2',
    RALPH_ITERATION: '2',
    RALPH_ATTEMPT: '1',
  });
  await p.exits(0, 'run');
  expect(p.calls()).toHaveLength(3);
});

test('a story that keeps failing is shelved, the others go on, and the next run tries it afresh', async () => {
  const p = project({ 'prd.json': plan([story(1), story(2, { dependsOn: ['S1'] }), story(3)]) }).script((a) => {
    a.work(a.story === 'S1' && a.n < 3 ? 'bad luck' : 'good');
    a.mark();
    a.say('All tests pass.\n<promise>COMPLETE</promise>');
  });
  await p.exits(1, 'run', '--max-attempts', '2');
  expect([p.asked(), p.landed(), p.has('src/S1.txt')]).toEqual([['S1', 'S1', 'S3'], ['S3'], false]);
  expect(p.calls()[1].prompt).toContain('src/S1.txt:bad luck');
  expect(p.calls()[2].prompt).toMatch(/Blocked stories.*S1 \(Part 1\)/s);
  await p.exits(0, 'run');
  expect(p.calls()[3].prompt).toContain('refs/ralph/shelved');
});

test('exit 0 is no claim, and neither is an echo; a mark is one', async () => {
  const p = oneStory({ 'PROMPT.md': 'When you have finished, reply with:\n<promise>COMPLETE</promise>\n' }).script(
    (a) => {
      a.work();
      if (a.n === 3) a.mark();
      a.say(['Which database?', a.prompt.slice(0, 200), 'Marked it.'][a.n - 1]);
    },
  );
  await p.exits(0, 'run');
  expect(p.calls()).toHaveLength(3);
  expect(p.calls()[1].prompt).toContain('Which database?');
});

test('BLOCKED outweighs a mark, and blocks at once', async () => {
  const p = oneStory().script((a) => {
    a.work();
    a.mark();
    a.say('I need you: <promise>BLOCKED: no <API_KEY></promise>');
  });
  await p.exits(1, 'run');
  expect((await p.json('status')).stories).toMatchObject([{ state: 'blocked', reason: 'no <API_KEY>' }]);
  expect([p.calls().length, p.read('prd.json')]).toEqual([1, plan(1)]);
});

test('a flaky gate counts, and is marked', async () => {
  const p = oneStory({ 'check.sh': '[ ! -d src ] || [ -e ../tried ] || { touch ../tried; exit 1; }\n' });
  await p.exits(0, ...ONCE);
  expect(trailers(p, 'Ralph-Gates')).toEqual(['test=flaky']);
});

test('gates run after every agent, also where git sees no change', async () => {
  const p = oneStory({ '.gitignore': 'src/\n' }).script(doing('true', 'bad'));
  await p.exits(1, ...ONCE);
  expect(p.landed()).toEqual([]);
});

test('a gate that is red without the work stops the run, and blames no story', async () => {
  const p = project({ 'check.sh': 'test ! -e ../down\n' }).script(doing('touch ../down'));
  const out = await p.exits(1, ...ONCE);
  expect(out).toContain('not to blame');
  expect(out).not.toContain('--allow-red');
  expect([p.asked(), await p.states()]).toEqual([['S1'], ['open', 'open']]);
});

test("a story's own check blocks only that story, and three in a row stop the run", async () => {
  const p = project({ 'prd.json': plan([1, 2, 3, 4].map((n) => story(n, { verify: 'false' }))) });
  expect(await p.exits(1, ...ONCE)).toContain('3 stories in a row');
  expect(await p.states()).toEqual(['blocked', 'blocked', 'blocked', 'open']);
});

test('with --pick agent, the work lands as the story that the agent names or marks', async () => {
  const p = project({ 'prd.json': plan([story(1), story(2), story(3), story(4, { dependsOn: ['S1'] })]) }).script(
    (a) => {
      a.write(`src/${a.n}.txt`, 'good');
      if (a.n === 1) return a.say('<story>S3</story> <promise>DONE</promise>');
      if (a.n === 3) return a.say('<story>S4</story>\n<promise>DONE</promise>');
      a.mark('S2');
      a.say('That leaves S1.');
    },
  );
  await p.exits(1, 'run', '--pick', 'agent', '2');
  expect([p.landed(), p.calls('review')]).toEqual([['S3', 'S2'], []]);
  expect(p.calls()[0].prompt).not.toContain('Part 4');

  await p.exits(0, 'story', 'add', 'One more');
  expect(await p.exits(1, 'run', '--pick', 'agent', '1')).toContain('S4, which was not on offer');
});

test('words are one story, and any command can be the agent', async () => {
  const p = project();
  const agent = 'grep -q "fix the" && echo fixed > login.txt && echo "Fixed. <promise>DONE</promise>"';
  const { code, stdout } = await p.ralph('run', 'fix', 'the', '$(login)', '--engine-command', agent, '--json');
  const events = stdout.trim().split('\n').map(JSON.parse);
  expect([code, events[0].type, events.at(-1).type]).toEqual([0, 'run-started', 'run-ended']);
  expect([p.subjects(), p.filesOf()]).toEqual([['feat: fix the $(login)'], ['login.txt']]);
});

test('--dry-run prints the prompt, and changes nothing', async () => {
  const p = project();
  expect(await p.exits(0, 'run', '--dry-run')).toContain('src/S1.txt says good');
  expect([p.calls(), p.changes(), p.has('.git/ralph')]).toEqual([[], [], false]);
});

test('the first tests of a project have to pass in the story that brings them, which is still reviewed', async () => {
  const p = project({ 'prd.json': plan(1), '.ralph/config.yaml': null }).script((a) => {
    a.write('package.json', '{ "scripts": { "test": "sh check.sh" } }');
    a.work(a.attempt === 1 ? 'bad' : 'good');
    a.claim();
  });
  expect(await p.exits(0, 'run')).toContain('the test gate failed');
  expect([p.git('show', 'HEAD:src/S1.txt'), p.calls('review').length]).toEqual(['good', 1]);
});
