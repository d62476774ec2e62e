import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { expect, test } from 'vitest';
import { bodyOf } from '../../src/app/pr/body.ts';
import { titleOf } from '../../src/app/pr/title.ts';
import { asFinding } from '../../src/checks/weakened-tests.ts';
import { reportOn } from '../../src/core/report.ts';
import { reportMarkdown } from '../../src/core/report-markdown.ts';
import { parsePlan } from '../../src/plan/parse.ts';
import { reportRows } from '../../src/tui/report.ts';
import { widthOf } from '../../src/tui/width.ts';
import { attempt, blocks, CONTROL, HOSTILE, lands, modelOf, START, started, TEST_GATE, textOf } from './story.js';

function morning(words = 'needs a key') {
  const green = { ...TEST_GATE, status: 'pass', ms: 1 };
  const criteria = [
    { text: 'It greets', state: 'shown', by: 'test: greets' },
    { text: words, state: 'not-shown' },
  ];
  const proof = {
    level: 'partial',
    criteria,
    unnoticed: [{ path: 'a.js', line: 3, change: words }],
    screenshots: [],
    notTried: [],
  };
  const { state } = modelOf(
    started({ titles: ['Sign up', 'Log in', 'Log out', 'Reset', words, 'Refund'] }),
    lands('US-001', { gates: [green, { ...green, name: 'verify', ofStory: true }] }),
    lands('US-002', { gates: [{ ...green, status: 'flaky' }], proof }),
    attempt('US-003', { worker: 'oak' }),
    lands('US-003', { gates: [], findings: [{ kind: 'no-gate', consequence: 'review', text: 'no gate checked it' }] }),
    lands('US-004', {
      findings: [asFinding({ path: words, what: '2 assertions removed' })],
      summary: words,
      caveats: [words],
      review: { engine: 'codex', summary: words },
    }),
    blocks('US-005', words),
  );
  const ending = { reason: 'blocked', exitCode: 1, message: 'Blocked: US-005.' };
  const times = { startedAt: START, updatedAt: START + 5_400_000 };
  const run = { state: 'ended', ...times, iterations: 5, costUsd: null, active: [], ending };
  return {
    project: 'shop',
    branch: 'ralph/accounts',
    run,
    effort: { runs: 2, iterations: 5, ms: 5_400_000, costUsd: null },
    commits: [{ commit: 'c0ffee9', subject: words, author: words, stories: [] }],
    plans: [],
    keptAside: [],
    failedRequests: [],
    ...reportOn(state.stories),
  };
}

const shown = (report, width) => textOf(reportRows(report, { width, address: (advice) => advice }, START));

test('the riskiest commit comes first', () => {
  expect(morning().landed.map(({ id, risk }) => `${id} ${risk}`)).toEqual([
    'US-003 high',
    'US-004 high',
    'US-002 medium',
    'US-001 low',
  ]);
});

test('at 40 columns: the outcome, what needs the user, then the evidence', () => {
  expect(shown(morning(), 40)).toMatchInlineSnapshot(`
    "shop
    Branch: ralph/accounts
    ████████████░░░░░░░ 4/6 stories complete
    ! Blocked: US-005.
    5 iterations in 1h 30m, cost unknown,
    over 2 runs

    Needs you
    ✗ US-005 needs a key
      Blocked: needs a key
      Answer it:
      ralph story retry US-005 "ANSWER"
      Restore its work:
      git cherry-pick -n \\
    refs/ralph/shelves/20300115-220000-00\\
    00/US-005

    Read first
    US-003 Log out
      ! unproven: no gate checked it

    US-004 Reset
      ! tests changed: needs a key: 2
        assertions removed
      ! the agent's caveat: needs a key

    US-002 Log in
      ! flaky: test
      ! a.js:3: needs a key

    Landed, riskiest first
    ! US-003 Log out
      c0ffee3, high risk, 2 files, by
      claude, on oak

    ! US-004 Reset
      c0ffee4, high risk, 2 files, by claude
      ✓ gates passed: test
      ✓ review passed (codex)
      │ The agent: needs a key
      │ The reviewer: needs a key

    ! US-002 Log in
      c0ffee2, medium risk, 2 files, by
      claude
      ✓ It greets
        test: greets
      ○ needs a key
        not shown
      ✓ gates passed: test

    ✓ US-001 Sign up
      c0ffee1, low risk, 2 files, by claude
      ✓ story check passed
      ✓ gates passed: test

    Still open
      US-006

    Commits
      c0ffee9 needs a key (by needs a key)

    Send a story back with:
      ralph story reject US-003 "REASON""
  `);
});

test.each([20, 40, 80])('any text fits %i columns, and stays text', (width) => {
  const text = shown(morning(`${HOSTILE} ${'支'.repeat(50)}\n${'x'.repeat(90)}`), width);
  expect(text).not.toMatch(CONTROL);
  expect(Math.max(...text.split('\n').map(widthOf))).toBeLessThanOrEqual(width);
});

test("in Markdown, an agent's text makes no markup and closes no issue", () => {
  const kinds = (words) => {
    const tree = fromMarkdown(reportMarkdown(morning(words)), {
      extensions: [gfm()],
      mdastExtensions: [gfmFromMarkdown()],
    });
    const walk = ({ type, children = [] }) => [type, ...children.flatMap(walk)];
    return walk(tree);
  };
  const hostile = 'a | b <img src=x> ![i](http://x.test) **c** `d`\n# fixes #12 @someone';
  expect(kinds(hostile)).toEqual(kinds('two\nlines'));
  expect(kinds('plain')).toContain('table');
  expect(reportMarkdown(morning(hostile))).not.toMatch(/#12|@someone/);
});

test('a story that an agent added is marked', () => {
  const { state } = modelOf(started({ titles: ['One'] }), lands('US-001'));
  state.stories[0].source = 'agent';
  expect(reportOn(state.stories).landed).toMatchObject([
    { risk: 'medium', flags: [expect.stringContaining('an agent added')] },
  ]);
});

test.each([
  [
    '# PRD: Shop\n\n**Status:** draft\n\n## Overview\n\nLet people\nlog in. Not by SMS.\n\nMore.\n\n## Tasks\n\n- [ ] One\n',
    'Let people log in',
  ],
  ['# Accounts for buyers\n\n- [ ] One\n\n  Its own words.\n', 'Accounts for buyers'],
  ['# Shop\n\n- [ ] One\n', 'Api: Log out, Reset and 2 more'],
])("a pull request's title comes from the plan: %j", async (text, title) => {
  const { project: planName, description } = await parsePlan('plan.md', Buffer.from(text));
  expect(titleOf({ ...morning(), planName, description }, 'ralph/api')).toBe(title);
});

test('a pull request that would be too long loses details before it loses stories', () => {
  const report = morning();
  const landed = Array.from({ length: 100 }, (_, id) => ({
    ...report.landed[1],
    id: `S${id}`,
    summaries: ['word '.repeat(300)],
  }));
  const body = bodyOf({ ...report, landed });
  expect(body.length).toBeLessThan(65_536);
  expect(body).toMatch(/Needs you.*S99.*caveat.*Landed.*S99.*Commits.*see `ralph report`/s);
});
