import { expect, test } from 'vitest';
import { lintPlan } from '../../src/plan/lint.ts';
import { lines, parse, parseJson } from './support.js';

const good = { id: 'A', title: 'Add a cart', acceptanceCriteria: ['POST /cart returns 201', 'Tests pass'] };
const rulesOf = (plan) => lintPlan(plan).map(({ story, rule }) => `${story} ${rule}`);

test.each([
  [{}, []],
  [{ acceptanceCriteria: [], verify: 'make cart' }, []],
  [{ acceptanceCriteria: ['Sorting by `price` works'] }, []],
  [{ acceptanceCriteria: [], passes: true }, []],
  [{ acceptanceCriteria: [] }, ['B missing-criteria']],
  [{ acceptanceCriteria: ['Typecheck passes'] }, ['B missing-criteria']],
  [{ acceptanceCriteria: ['Works correctly'] }, ['B vague-criteria']],
  [{ acceptanceCriteria: Array(21).fill('It shows 3 rows') }, ['B oversized']],
  [{ description: 'word '.repeat(701) }, ['B oversized']],
  [{ title: 'Build the entire dashboard' }, ['B oversized']],
  [{ dependsOn: ['Z'] }, ['B unknown-dependency']],
  [{ dependsOn: ['B'] }, ['B cycle']],
  [{ id: 'A' }, ['A-2 duplicate-id']],
])('case %#', async (fields, rules) => {
  expect(rulesOf(await parseJson([good, { ...good, id: 'B', ...fields }]))).toEqual(rules);
});

test('a line of a checklist is its own criterion, if it says something', async () => {
  const plan = await parse('plan.md', lines('- [ ] Cache the menu for an hour', '- [ ] Performance'));
  expect(rulesOf(plan)).toEqual(['2 missing-criteria']);
});
