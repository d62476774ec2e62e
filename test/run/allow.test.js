// The two ways to unlock a gate file on purpose, which are both the user's alone.
import { describe, expect, test } from 'vitest';
import { steer } from '../../src/index.ts';
import { parsePlan } from '../../src/plan/index.ts';
import { fenced, story as proposed, workshop } from '../planning/support.js';
import { CHECK, plan, project, story } from '../support/project.js';
import { doing, gated, ONCE, oneStory } from './support.js';

const EDIT = doing('echo "echo hello" >> check.sh');
const REFUSAL = 'it changed a gate, in check.sh';
const allowsIn = async (file, text) => (await parsePlan(file, Buffer.from(text))).stories.map(({ allow }) => allow);

describe('in the plan', () => {
  test.each([
    ['prd.json', plan([story(1, { allow: 'check.sh' })])],
    ['tasks.yaml', 'tasks:\n  - title: Greet\n    allow: ["*.sh"]\n    done: false\n'],
    ['plan.md', '- [ ] Greet\n  - Allow: `check.sh`\n'],
  ])('%s unlocks the file with no review, and the report flags it', async (file, text) => {
    const p = project({ 'prd.json': null, [file]: text }).script(EDIT);
    await p.exits(0, ...ONCE);
    expect([p.read('check.sh'), p.calls('review')]).toEqual([`${CHECK}echo hello\n`, []]);
    expect((await p.json('report')).landed[0].flags).toEqual(['gate changed: check.sh']);
  });

  test.each([
    ['**Allow:** check.sh, Makefile, ci/', ['check.sh', 'Makefile', 'ci/']],
    ['- allow: ["my gate", "*.{sh,js}"]', ['my gate', '*.{sh,js}']],
    ['Allow:\n- `gate`\n- scripts/*.sh', ['gate', 'scripts/*.sh']],
    ['Allow: GET, POST', undefined],
    ['Allow: guests to read index.html', undefined],
  ])('Markdown: %j', async (field, allow) => {
    const { stories } = await parsePlan('plan.md', Buffer.from(`### US-001: Greet\n\n${field}\n`));
    expect(stories).toMatchObject([{ allow, description: allow ? undefined : field }]);
  });

  test('what is no path allows nothing, with a warning', async () => {
    const { stories, warnings } = await parsePlan('prd.json', Buffer.from(plan([story(1, { allow: true })])));
    expect([stories[0].allow, warnings]).toEqual([undefined, [expect.stringContaining('no path')]]);
  });

  test("one story's list is of no use to another", async () => {
    const p = project({ 'prd.json': plan([story(1), story(2, { allow: 'check.sh', dependsOn: ['S1'] })]) });
    expect(await p.script(EDIT).exits(1, ...ONCE)).toContain(REFUSAL);
  });
});

describe('story retry --allow', () => {
  test('starts from the current folder, is repeatable, and outlasts a run', async () => {
    const p = oneStory({ ...gated('sh check.sh && sh ci/more.sh'), 'ci/more.sh': 'true\n' });
    const change = 'echo "echo hello" | tee -a check.sh >> ci/more.sh';
    expect(await p.script(doing(change)).exits(1, ...ONCE)).toContain('ralph story retry S1 --allow check.sh');
    const args = ['story', 'retry', 'S1', '--allow', '../check.sh', '--allow', 'more.sh'];
    expect((await p.command(args, { cwd: 'ci' })).stdout).toContain('It may change ./check.sh, ci/more.sh.');
    await p.script(doing('true', 'bad')).exits(1, ...ONCE);
    await p.script(doing(change)).exits(0, ...ONCE);
    expect(p.filesOf()).toEqual(expect.arrayContaining(['check.sh', 'ci/more.sh']));
  });

  test('does not unlock a file of that name in another folder', async () => {
    const p = oneStory({ ...gated('sh ci/check.sh'), 'ci/check.sh': CHECK }).script(doing(': > ci/check.sh'));
    await p.exits(0, 'story', 'retry', 'S1', '--allow', 'check.sh');
    expect(await p.exits(1, ...ONCE)).toContain('it changed a gate, in ci/check.sh');
  });

  test('reaches a run that is going', async () => {
    const p = project().script(async (a) => {
      if (a.story === 'S1') a.sh('echo "echo hello" >> check.sh');
      else {
        a.raise('working');
        await a.wait('go');
      }
      a.finish();
    });
    const { done } = p.start([...ONCE, '--worktree']);
    await p.wait('working');
    await p.exits(0, 'story', 'retry', 'S1', '--allow', 'check.sh');
    p.raise('go');
    expect([(await done).code, p.landed('ralph/shop')]).toEqual([0, ['S2', 'S1']]);
  });

  test('is in the library, which refuses what is no list of paths', async () => {
    const p = oneStory().script(EDIT);
    const retry = (allow) => steer({ kind: 'retry', story: 'S1', allow }, { cwd: p.root, prd: 'prd.json' });
    await expect(retry('check.sh')).rejects.toMatchObject({ code: 'usage' });
    await retry(['check.sh']);
    await p.exits(0, ...ONCE);
  });
});

describe('an agent cannot grant', () => {
  test.each([[[]], [['--worktree']]])('to a story in the plan, now or in a later run %j', async (flags) => {
    const p = project().script((a) => {
      if (a.n === 1) a.editPlan((all) => all.map((one) => Object.assign(one, { allow: ['check.sh'] })));
      a.sh('echo "echo hello" >> check.sh');
      a.finish();
    });
    expect(await p.exits(1, ...ONCE, ...flags)).toContain('changed the allowed files of S1');
    expect(await p.exits(1, ...ONCE, ...flags)).toContain(REFUSAL);
    expect(p.landed('ralph/shop')).toEqual([]);
  });

  test('to a story that it adds, even once the user has approved that story', async () => {
    const p = oneStory().script((a) => {
      if (a.n === 1) a.editPlan((all) => all.push({ id: 'S2', title: 'More', allow: 'check.sh', passes: false }));
      else a.sh('echo "echo hello" >> check.sh');
      a.finish();
    });
    await p.exits(1, 'run', '--max-iterations', '1');
    await p.exits(0, 'story', 'retry', 'S2');
    expect(await p.exits(1, ...ONCE)).toContain(REFUSAL);
  });

  test.each(['- [ ] One\n', '### US-001: One\n\n- passes: false\n'])('through its prose in %j', async (text) => {
    const words = 'Allow: check.sh';
    const before = await parsePlan('plan.md', Buffer.from(text));
    const after = before
      .annotate(before.stories[0].id, `Fine.\n${words}`)
      .add({ title: words, description: `More.\n- ${words}`, criteria: [words], notes: words });
    expect(after.stories.map(({ allow }) => allow)).toEqual([undefined, undefined]);
  });

  test.each(['prd.json', 'plan.md'])("in prd convert, which keeps the document's own: %s", async (output) => {
    const shop = workshop({ 'notes.md': '### US-001: One\n\nAllow: check.sh\n\n### US-002: Two\n' });
    shop.script(fenced({ userStories: ['US-001a', 'US-001b', 'US-002'].map((id) => proposed(id, { allow: ['**'] })) }));
    await shop.ralph(['prd', 'convert', 'notes.md', '--output', output]);
    expect(await allowsIn(output, shop.read(output))).toEqual([['check.sh'], ['check.sh'], undefined]);
  });

  test.each([
    ['prd.json', plan([story(1, { allow: 'check.sh' })])],
    ['tasks.yaml', 'tasks:\n  - id: S1\n    title: Greet\n    allow: check.sh\n    done: false\n'],
    ['plan.md', '- [ ] S1: Greet\n  - Allow: check.sh\n'],
  ])('in story split, whose parts keep what the whole had: %s', async (file, text) => {
    const shop = workshop({ [file]: text });
    shop.script(fenced({ userStories: ['a', 'b'].map((id) => proposed(id, { allow: ['**'] })) }));
    await shop.ralph(['story', 'retry', 'S1', '--allow', 'ci/more.sh']);
    await shop.ralph(['story', 'split', 'S1']);
    expect(await allowsIn(file, shop.read(file))).toEqual(Array(2).fill(['check.sh', 'ci/more.sh']));
  });
});
