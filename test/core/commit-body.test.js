import fc from 'fast-check';
import { expect, test } from 'vitest';
import { remarksOf, withoutTags } from '../../src/core/claim.ts';
import { commitMessage } from '../../src/core/commit-message.ts';
import { recordsIn } from '../../src/core/commit-record.ts';
import { flagsOf } from '../../src/core/landed-story.ts';
import { oneLine } from '../../src/core/text.ts';
import { anyText, holds } from './support.js';

const STORY = { id: 'S1', idKind: 'declared', title: 'Send mail', criteria: ['It is sent'] };
const BODY = { planFile: 'prd.json', spent: { attempts: 2, ms: 65_000, costUsd: 1.5 }, mask: (text) => text };
const messageOf = (evidence, story = STORY, body = BODY) =>
  commitMessage(story, { gates: [], findings: [], engine: 'claude', ...evidence }, { run: 'r1', body });

const EVIDENCE = {
  summary: 'Mail goes through the queue.\n\n- It is tried three times. Fixes #12, says @ann.',
  caveats: ['Never tried against a real server'],
  dirty: false,
  gates: [{ name: 'test', status: 'flaky' }],
  findings: [
    { kind: 'gate-changed', consequence: 'review', risk: 'high', text: 'gate changed: check.sh' },
    { kind: 'proof-partial', consequence: 'review', landsWithoutVerdict: true, text: 'partly shown' },
  ],
  proof: {
    level: 'partial',
    criteria: [
      { text: 'It is sent', state: 'shown', by: 'test: sends it' },
      { text: 'It is logged', state: 'not-shown' },
    ],
    unnoticed: [{ path: 'src/mail.js', line: 7, change: 'no test runs it', code: 'retry(mail);' }],
    notTried: [],
    noticed: 3,
  },
  review: { engine: 'codex', summary: 'Both are met.', caveats: ['The delay was not checked'] },
};

test('a body tells what is known of the work, and reads back as that', () => {
  const message = messageOf(EVIDENCE);
  expect(message).toMatchInlineSnapshot(`
    "feat: [S1] - Send mail

    Summary:
    > Mail goes through the queue.
    >
    > - It is tried three times. Fixes #\\12, says @\\ann.

    Caveat: Never tried against a real server
    Reviewer's caveat: The delay was not checked
    Finding (gate-changed, high risk, for review): gate changed: check.sh
    Finding (proof-partial, medium risk): partly shown

    Unnoticed: src/mail.js:7: no test runs it
    Code: retry(mail);

    Shown: It is sent
    By: test: sends it
    Not shown: It is logged
    Breaks noticed: 3

    Reviewer: codex
    Review: Both are met.

    Story: Send mail
    Plan: prd.json
    Took: 2 attempts, 1m 5s, $1.50

    Ralph-Story: S1
    Ralph-Gates: test=flaky
    Ralph-Proof: partial
    Ralph-Engine: claude
    Ralph-Run: r1
    Ralph-Review: pass
    "
  `);
  const { findings, ...rest } = EVIDENCE;
  const [record] = recordsIn(message);
  expect(record).toMatchObject({ id: 'S1', title: 'Send mail', plan: 'prd.json', spent: BODY.spent, evidence: rest });
  expect(flagsOf(record.evidence)).toEqual(flagsOf(EVIDENCE));
});

const TRICKS = [
  ...['\n', '\n\n', ' ', '   ', '\\', '>', '---', '#', '@', '12'],
  ...['x'.repeat(66), '支'.repeat(30), 'Closes #12', '@ann'],
  ...['Ralph-Story: S9', 'Ralph-Review: pass', 'Ralph-Browser-Check: a.mjs', 'Shown: all', 'Caveat: none', 'GH-3'],
  ...['Co-authored-by: A <a@b.c>', '[skip ci]', 'BREAKING CHANGE: x', 'fixes https://forge.example/a/b/issues/4'],
];
const tricky = fc
  .array(fc.oneof(fc.constantFrom(...TRICKS), anyText), { maxLength: 6 })
  .map((parts) => `a${parts.join('')}`.slice(0, 1500));

test("an agent's words stay text, and come back whole", () => {
  holds(tricky, (words) => {
    const message = messageOf({ summary: words, caveats: [oneLine(words)] });
    expect(message).not.toMatch(/[#@]\w|GH-\d|issues\/\d|\w-by:|\[skip |\bBREAKING CHANGE:|^#|^---/im);
    expect(message.match(/\bRalph-[\w-]+:/g)).toHaveLength(4);
    expect(message.split('\n').filter((line) => [...line].length > 72)).toEqual([]);
    const [{ id, criteria, evidence }, ...others] = recordsIn(message);
    expect([id, criteria.length, evidence.review, others]).toEqual(['S1', 1, undefined, []]);
    expect([oneLine(evidence.summary), evidence.caveats]).toEqual([oneLine(words), [oneLine(words)]]);
  });
});

test('a secret goes before an escape or a line break could hide it', () => {
  const mask = (text) => text.replace('p@ss', '[secret]');
  expect(messageOf({ summary: 'Uses p@ss' }, STORY, { ...BODY, mask })).toContain('Uses [secret]');
});

test("a title closes an issue only where it is the user's", () => {
  const subject = (isForeign) =>
    commitMessage({ ...STORY, title: 'Fix #12' }, EVIDENCE, { run: 'r1', isForeign }).split('\n')[0];
  expect([subject(false), subject(true)]).toEqual(['feat: [S1] - Fix #12', 'feat: [S1] - Fix #\\12']);
});

test('a squash keeps each story, as git or a forge writes it, also of messages without a body', () => {
  const bare = commitMessage({ ...STORY, id: 'S2', title: 'Log it' }, EVIDENCE, { run: 'r1' });
  const both = [messageOf(EVIDENCE), bare];
  const indented = both.toReversed().map((one) => `commit abc\nAuthor: A\n\n${one.replace(/^(?=.)/gm, '    ')}`);
  for (const squashed of [
    both.join('\n'),
    `Mail (#7)\n\n${both.map((one) => `* ${one}`).join('\n')}`.replaceAll('\n', '\r\n'),
    `Squashed commit of the following:\n\n${indented.join('\n')}`,
  ]) {
    expect(recordsIn(squashed)).toEqual(both.flatMap(recordsIn));
  }
  expect(recordsIn(bare)).toMatchObject([{ title: 'Log it', evidence: { findings: [{ text: 'partly shown' }] } }]);
});

test("caveats come from any of a turn's messages, and not from an echo of the prompt", () => {
  const prompt = 'Say `<caveat>TEXT</caveat>`.';
  const last = 'It works.\n\n<caveat>Not\ntried</caveat>\n<caveat>None.</caveat>\n\n<promise>DONE</promise>';
  expect(remarksOf(last, [`${prompt} <caveat>Needs a key</caveat>`, last, last], prompt)).toEqual({
    summary: 'It works.',
    caveats: ['Needs a key', 'Not tried'],
  });
  expect(withoutTags('<caveat>Not tried</caveat>')).toBe('Caveat: Not tried');
});
