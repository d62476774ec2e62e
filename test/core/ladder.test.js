import { expect, test } from 'vitest';
import { deferred, FAILED, outline, START, simulate, VERIFIED } from './simulation.js';

const claude = (model) => ({ name: 'claude', model });
const LADDER = {
  engines: [claude('small')],
  ladder: [claude('medium'), claude('large')],
  engineNames: ['claude', 'codex'],
};

/** Who is asked, where every attempt fails, and the reasons for which work is shelved. */
async function climb(more) {
  const { jobs, events } = await simulate({ ...LADDER, attempt: () => FAILED, ...more });
  return [
    jobs.map(({ label }) => label.replace('claude:', '')).join(' '),
    events.flatMap(({ cause }) => cause ?? []).length,
  ];
}

test.each([
  ['each failure is a step', {}, 'small medium large', 3],
  ['the top step keeps its work', { maxAttempts: 5 }, 'small medium large large large', 3],
  [
    'last_attempt is last',
    { maxAttempts: 5, lastAttemptEngine: { name: 'codex' } },
    'small medium large large codex',
    4,
  ],
  ['last_attempt alone', { ladder: [], lastAttemptEngine: claude('large') }, 'small small large', 2],
  ['a story on the ladder never goes down', { stories: [outline('A', { model: 'large' })] }, 'large large large', 1],
  ["a story's engine has its own model", { stories: [outline('A', { engine: 'codex' })] }, 'codex medium large', 3],
  ['an unknown engine', { stories: [outline('A', { engine: 'innodb', model: 'x' })] }, 'small medium large', 3],
  ["an agent's story", { stories: [outline('A', { model: 'large', source: 'agent' })] }, 'small medium large', 3],
])('%s', async (_, more, asked, shelved) => {
  expect(await climb(more)).toEqual([asked, shelved]);
});

const limitedOnce = (kind) => {
  let isOver = false;
  return ({ label, story }) => {
    if (label === 'claude:small') return story === 'A' ? FAILED : VERIFIED;
    if (isOver || label !== 'claude:medium') return VERIFIED;
    isOver = true;
    return deferred(kind, { resetsAt: START + 3_600_000 });
  };
};

test.each([
  ['a limit is waited out', 'limit', {}, 'small medium medium'],
  ['a fallback takes the step', 'limit', { engines: [claude('small'), { name: 'codex' }] }, 'small medium codex'],
  ["the run's engine takes a step that has no login", 'login', {}, 'small medium small large'],
])('%s', async (_, kind, more, asked) => {
  expect((await climb({ attempt: limitedOnce(kind), ...more }))[0]).toBe(asked);
});

test('in a parallel run, other stories go on while a step is at its limit', async () => {
  const stories = [outline('A'), outline('B'), outline('C', { dependsOn: ['B'] }), outline('D', { dependsOn: ['C'] })];
  const { jobs } = await simulate({ ...LADDER, stories, slots: 2, attempt: limitedOnce('limit') });
  expect(jobs.filter(({ ms }) => ms > 60_000).map(({ story }) => story)).toEqual(['A']);
});

test('while a reviewer is at its limit other stories go on, and the story keeps its own model', async () => {
  const stories = [outline('A', { model: 'own' }), outline('B'), outline('C', { dependsOn: ['B'] })];
  const limit = { ...deferred('limit', { resetsAt: START + 3_600_000 }), engine: 'codex', claim: { complete: true } };
  const jobs = [];
  const effects = ({ host, takes }) => ({
    async attempt({ story, engine, claim }) {
      jobs.push(`${story} ${engine.model} ${host.now() - START > 60_000 ? 'late' : 'early'}`);
      await takes(1000);
      return { story, outcome: { ...(story === 'A' && !claim ? limit : VERIFIED), work: story } };
    },
  });
  await simulate({ ...LADDER, stories, slots: 2, reviewer: { name: 'codex' }, effects });
  expect(jobs.sort()).toEqual(['A own early', 'A own late', 'B small early', 'C small early']);
});

test('a budget holds on the way up', async () => {
  expect((await climb({ maxCostUsd: 2, attempt: () => ({ ...FAILED, costUsd: 1 }) }))[0]).toBe('small medium');
});
