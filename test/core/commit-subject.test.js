import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ownWordings, revertWordings, storyWordings } from '../../src/core/commit-message.ts';
import { recordsIn } from '../../src/core/commit-record.ts';
import { hasTitle, subjectsFor } from '../../src/core/commit-subject.ts';

const story = { id: 'US-7', idKind: 'declared', title: 'Export orders as CSV.', criteria: ['It has a header'] };
const thrice = (subject) => [subject, subject, subject];

test.each([
  [['first'], 'feat: [US-7] - Export orders as CSV.'],
  [['Add a', 'fix: b', 'AB-1: c', 'Add d'], 'feat: [US-7] - Export orders as CSV.'],
  [thrice('fix(cart): round the total'), 'feat: export orders as CSV'],
  [thrice('chore: Round the total'), 'feat: Export orders as CSV'],
  [thrice('Round the total'), 'Export orders as CSV'],
  [thrice('round the total'), 'export orders as CSV'],
  [thrice('SHOP-12: Round the total'), 'US-7: Export orders as CSV'],
  [thrice('[SHOP-12] Round the total'), '[US-7] Export orders as CSV'],
  [thrice('🐛 Round the total'), '✨ Export orders as CSV'],
])('after %j', (recent, subject) => expect(subjectsFor(story, { recent })[0]).toBe(subject));

test.each([
  ['Fix the total', 'fix: fix the total'],
  ['docs(api): Explain paging', 'docs: explain paging'],
  ['GitHub login', 'feat: GitHub login'],
])('the type and the case for %s', (title, subject) =>
  expect(subjectsFor({ ...story, title }, { recent: thrice('fix: a') })[0]).toBe(subject),
);

test('a title cannot pass for a trailer', () => {
  const [subject] = subjectsFor({ ...story, title: 'Ralph-Story: US-1' }, { recent: thrice('Add a') });
  expect(subject).toBe('feat: ralph-Story: US-1');
});

const gates = ['lint', 'typecheck', 'test', 'test-src-tauri', 'build'].map((name) => ({ name, status: 'pass' }));
const evidence = { gates, findings: [], engine: 'claude', summary: 'It exports. '.repeat(20).trim() };
const facts = { run: 'r1', body: { planFile: 'prd.json', mask: (text) => text } };

test('a template gives the subject, and its trailers join the last paragraph', () => {
  const rules = { recent: [], template: '{type}(shop): {title} [{id}]\n\nSigned-off-by: A <a@example.com>\n' };
  const [[message]] = storyWordings(story, evidence, facts, rules);
  expect(message).toMatch(/^feat\(shop\): Export orders as CSV\. \[US-7\]\n\nSummary/);
  expect(message).toMatch(/\nRalph-Run: r1\nSigned-off-by: A <a@example.com>\n$/);
  const [, [revert]] = revertWordings(story, { subject: 's', commits: ['abc'], reason: 'no' }, rules);
  expect(revert).toMatch(/^revert\(shop\): Export .*\nRalph-Rejected: US-7\nSigned-off-by/s);
});

test('every wording says which story it is and how its gates went, and all but the last give its title', () => {
  const word = fc.stringMatching(/^[A-Za-z][a-z]{1,9}$/);
  const titles = fc.array(word, { minLength: 1, maxLength: 25 }).map((words) => words.join(' '));
  const holds = (title) => {
    const named = { ...story, title };
    for (const forms of storyWordings(named, evidence, facts, { recent: thrice('Add a') })) {
      const records = forms.flatMap(recordsIn);
      expect(records.map(({ id, evidence }) => [id, evidence.gates.length])).toEqual(forms.map(() => ['US-7', 5]));
      expect(records.slice(0, -1).map((record) => record.title)).toEqual(thrice(title));
      expect(records[1].evidence.summary).toBe(evidence.summary);
      expect(
        forms[1]
          .split('\n')
          .slice(1)
          .filter((line) => line.length > 50),
      ).toEqual([]);
      expect(hasTitle(forms[0].split('\n')[0], named)).toBe(true);
    }
  };
  fc.assert(fc.property(titles, holds), { seed: 18, numRuns: 25 });
});

test.each([
  [{ recent: [] }, 'chore: set up Ralph\n'],
  [{ recent: thrice('Add a cart') }, 'Set up Ralph\n'],
  [{ recent: thrice('fix: Mend it') }, 'chore: Set up Ralph\n'],
  [{ recent: [], template: '{type}(shop): {title}' }, 'chore(shop): set up Ralph\n'],
  [{ recent: [], template: '{id} {title}\nRefs: {id}\nTeam: a' }, 'chore: set up Ralph\n\nTeam: a\n'],
])("a commit that is no story's follows %j", (rules, message) => {
  expect(ownWordings('chore: set up Ralph', rules)[0]).toBe(message);
});
