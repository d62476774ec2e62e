import { expect, test } from 'vitest';
import { grantsOf } from '../../src/core/grants.ts';
import { flagsOf, proofOf } from '../../src/core/landed-story.ts';
import { migrateJob, migrateStory } from '../../src/core/migrate.ts';

test('what format 1 knew of a story is all still told', () => {
  const evidence = {
    gates: [{ name: 'verify', status: 'pass' }],
    doubts: ['no-change', 'tests-weakened', 'files-ignored'],
    weakened: [{ path: 'a.test.js', what: '1 test removed' }],
    gateFiles: ['check.sh'],
    ignored: ['lib/a.js'],
    review: { engine: 'codex' },
    dirty: false,
  };
  const story = { addedByAgent: true, landed: { evidence } };
  migrateStory(story);
  expect([story.source, proofOf(evidence)]).toEqual(['agent', ['story check passed', 'review passed (codex)']]);
  expect(flagsOf(evidence)).toEqual([
    'review only: it changed nothing',
    'tests changed: a.test.js: 1 test removed',
    'gate changed: check.sh',
    'ignored by git, so not in the commit: lib/a.js',
  ]);
});

const story = { id: 'S1', title: 'Edit check.sh', criteria: [], verify: ['true'], allow: ['check.sh'] };
const job = { story: 'S1', gates: [], settings: { source: 'plan' }, advice: 'Go on' };

test("a story that was an agent's in a killed run's record grants nothing", () => {
  const stored = { ...job, unapproved: ['S1'] };
  migrateJob(stored);
  expect(grantsOf(stored, story)).toEqual({ texts: ['Go on'], allow: [], verify: [] });
});

test("nor does outside text, while the user's does", () => {
  expect(grantsOf({ ...job, sources: [{ id: 'S1', source: 'outside' }] }, story).allow).toEqual([]);
  expect(grantsOf({ ...job, sources: [] }, story)).toMatchObject({
    allow: ['check.sh'],
    verify: [{ command: 'true' }],
  });
});
