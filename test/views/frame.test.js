import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Feed } from '../../src/tui/live/feed.ts';
import { widthOf } from '../../src/tui/width.ts';
import * as run from './story.js';

const { attempt, blocks, calls, gate, idOf, lands, modelOf, returns, says, screenOf, started, timed } = run;
const titles = (count) => Array.from({ length: count }, (_, index) => `Story ${index + 1}`);

test('at 40 columns: progress, stories, gates and activity, one above the other', () => {
  const usage = { type: 'agent-ended', story: 'US-001', role: 'implement', engine: 'claude', ms: 5000, healthy: true };
  const model = modelOf(
    started(),
    attempt('US-001'),
    { ...usage, usage: { costUsd: 0.42 } },
    gate('US-001'),
    lands('US-001'),
    attempt('US-002'),
    says('US-002', 'The sessions table is missing, so I will add it.'),
    calls('US-002', 'a', 'npm run migrate'),
  );
  expect(screenOf(model, 40, 17).replace(/[⠀-⣿]/, '*')).toBe(`\
shop  ralph/accounts             running
██████░░░░░░░░░░░░░ 1/3 stories complete
10s · $0.42 · 2 iterations
────────────────────────────────────────
✓ US-001 Sign up
* US-002 Log in
  working · 3s · claude
○ US-003 Log out
Gates  ○ lint  ✓ test
────────────────────────────────────────
✓ US-001 is done: committed c0ffee1

US-002 Log in
  │ The sessions table is missing, so I
  │ will add it.
  › Bash npm run migrate
────────────────────────────────────────`);
});

test('at 160 columns, the stories stand beside the activity', () => {
  expect(screenOf(modelOf(started()), 160, 20)).toMatch(/^○ US-001 Sign up +│ Ralph on shop$/m);
});

test("a tool's result takes the place of its call", () => {
  const events = [calls('US-001', 'a', 'ls'), calls('US-001', 'b', 'make'), returns('US-001', 'b', false)];
  const shown = screenOf(modelOf(started(), attempt('US-001'), events, returns('US-001', 'a', true)), 80, 30);
  expect(shown.match(/^.*Bash.*$/gm)).toEqual(['  ✗ Bash make (failed)', '  ✓ Bash ls']);
});

test('every agent is in sight, with its worker, however far apart their stories are', () => {
  const model = modelOf(
    started({ titles: titles(200), settings: { slots: 3 } }),
    attempt('US-002', { worker: 'oak' }),
    attempt('US-090', { worker: 'elm' }),
    attempt('US-200', { worker: 'ash' }),
    calls('US-090', 'a', 'make'),
  );
  const shown = screenOf(model, 40, 24);
  expect(shown).toMatch(
    /US-002 Story 2\n.*on oak.*\n(.*\n)*.*US-090 Story 90\n.*on elm.*\n(.*\n)*.*US-200.*\n.*on ash/,
  );
  expect(shown).toContain('and 197 open');
  expect(shown).toContain('[US-090]   › Bash make');
});

test('a wait counts down', () => {
  const model = modelOf(started(), { type: 'wait-started', until: run.START + 600_000, reason: 'usage limit' });
  const at = (ms) => screenOf(model, 60, 20, { now: run.START + ms });
  expect(at(1000)).toMatch(/waiting$/m);
  expect(at(1000)).toContain('9m 59s to go, until 22:10: usage limit');
  expect(at(590_000)).toContain('10s to go');
});

test('a long silence is pointed out', () => {
  const model = modelOf(started(), attempt('US-001'));
  expect(screenOf(model, 60, 20)).not.toContain('Nothing new');
  expect(screenOf(model, 60, 20, { now: model.heardAt + 200_000 })).toContain('Nothing new for 3m');
});

test('a feed that is scrolled back holds still, and stops at its top', () => {
  const words = Array.from({ length: 50 }, (_, index) => says('US-001', `line ${index}`));
  const model = modelOf(started(), attempt('US-001'), words);
  const feed = new Feed(model.entries);
  const shown = () => run.textOf(feed.rows(40, 5));
  feed.scroll(-10);
  model.take(timed(says('US-001', 'news'))[0]);
  expect(shown()).toMatch(/line 39$/);
  feed.scroll(-1000);
  expect(shown()).toMatch(/^\nRalph on shop/);
  feed.scroll(Infinity);
  expect(shown()).toMatch(/news$/);
});

test('a flood of activity is not kept', () => {
  const flood = Array.from({ length: 5000 }, (_, index) => calls('US-001', `${index}`, 'cat big.log'));
  expect(modelOf(started(), attempt('US-001'), flood).entries).toHaveLength(1000);
});

test('any run fills any screen exactly, with no control character', () => {
  const text = fc.constantFrom('Short', run.HOSTILE, '支付🎉'.repeat(40), 'two\nlines\tand a tab', 'word '.repeat(60));
  const story = fc.integer({ min: 1, max: 6 }).map(idOf);
  const happening = fc
    .tuple(story, text, fc.nat(6))
    .map(
      ([id, words, kind]) =>
        [
          attempt(id, { worker: words }),
          says(id, words),
          calls(id, 'a', words),
          gate(id, { name: words, status: 'fail', output: words }),
          blocks(id, words),
          lands(id),
          { type: 'wait-started', until: run.START, reason: words },
        ][kind],
    );
  const start = fc
    .record({ titles: fc.array(text, { minLength: 6, maxLength: 30 }), project: text, branch: text, slots: fc.nat(3) })
    .map(({ slots, ...rest }) => started({ ...rest, settings: { slots: slots + 1 } }));
  const size = fc.tuple(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 1, max: 60 }));
  fc.assert(
    fc.property(start, fc.array(happening, { maxLength: 15 }), size, (first, events, [width, height]) => {
      const shown = screenOf(modelOf(first, ...events), width, height);
      expect(shown).not.toMatch(run.CONTROL);
      expect(shown.split('\n')).toHaveLength(height);
      expect(Math.max(...shown.split('\n').map(widthOf))).toBeLessThanOrEqual(width);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test('a blocked story that was then skipped is not held against the run', () => {
  const skip = { type: 'control-received', control: { kind: 'skip', story: 'US-001' } };
  const closing = (...events) => screenOf(modelOf(started(), blocks('US-001', 'no key'), ...events, run.ended), 80, 40);
  expect(closing()).toContain('US-001: no key');
  expect(closing(skip)).not.toContain('US-001: no key');
});
