import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fold } from '../../src/core/fold.ts';
import { findCycle, readyStories } from '../../src/core/graph.ts';
import { deferred, FAILED, outline, START, simulate, VERIFIED } from './simulation.js';

const SEEDED = { seed: 4, numRuns: 400 };
const upTo = (max, min = 0) => fc.integer({ min, max });
const perhaps = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

const graphs = (mayLoop) =>
  fc.array(fc.uniqueArray(upTo(5), { maxLength: 2 }), { minLength: 1, maxLength: 6 }).map((all) =>
    all.map((needs, i) => {
      const dependsOn = needs.filter((n) => n < (mayLoop ? all.length : i)).map((n) => `S${n}`);
      return outline(`S${i}`, { dependsOn });
    }),
  );

const outcomes = fc
  .tuple(
    fc.constantFrom(
      ...[VERIFIED, VERIFIED, VERIFIED, FAILED, FAILED, { kind: 'blocked', reason: 'no key' }],
      ...['limit', 'outage', 'crash', 'login'].map((kind) => deferred(kind)),
      { ...deferred('limit'), claim: { complete: true } },
    ),
    upTo(3000, 1),
  )
  .map(([outcome, ms]) => ({ ...outcome, ms, costUsd: 1 }));

const requests = fc.oneof(
  fc.constantFrom({ kind: 'pause' }, { kind: 'continue' }, { kind: 'stop' }, { kind: 'stop', now: true }),
  fc.constant({ kind: 'add', story: { title: 'More' } }),
  fc.record({ kind: fc.constantFrom('skip', 'retry', 'done', 'reopen'), story: upTo(5).map((n) => `S${n}`) }),
  fc.record({ kind: fc.constantFrom('skip', 'retry', 'done', 'reopen'), story: upTo(1).map((n) => `S${n}`) }),
);

const nights = fc.record({
  stories: graphs(false),
  slots: upTo(3, 1),
  maxAttempts: upTo(3, 1),
  maxIterations: perhaps(upTo(8, 1)),
  maxCostUsd: perhaps(upTo(8, 1)),
  deadline: perhaps(upTo(30_000).map((ms) => START + ms)),
  engines: fc.constantFrom([{ name: 'claude' }], [{ name: 'claude' }, { name: 'codex' }]),
  attempts: fc.array(outcomes, { maxLength: 20, size: 'max' }),
  landings: fc.array(fc.constantFrom(undefined, FAILED, { ...FAILED, kind: 'returned' }), { maxLength: 4 }),
  controls: fc.array(fc.tuple(upTo(8000), requests), { maxLength: 6 }),
});

/** What must hold whenever an agent is started. `state` has that attempt in it. */
function checkJob(job, state, now) {
  const { slots, maxAttempts, maxIterations, maxCostUsd = Infinity, deadline = Infinity } = state.settings;
  const story = state.stories.find(({ id }) => id === job.story);
  const health = state.engines.find(({ engine }) => engine === job.engine.name);
  const rules = {
    wanted: story.state === 'open' && !story.skipped && !story.blocked && !story.withdrawn,
    afterItsDependencies: story.dependsOn.every((id) => state.stories.some((s) => s.id === id && s.state === 'done')),
    aSlotEach: new Set(state.active.map(({ slot }) => slot)).size === state.active.length && job.slot < slots,
    oneAgentEach: state.active.filter((active) => active.story === job.story).length === 1,
    withinAttempts: job.attempt <= maxAttempts,
    withinCap: state.iterations <= (maxIterations ?? state.allowance),
    withinBudget: state.usage.costUsd < maxCostUsd || job.claim !== undefined,
    inTime: now < deadline,
    notHeldUp: !state.pause && !state.stop,
    engineCanServe: !health?.unusable && now >= (health?.until ?? 0),
  };
  expect(Object.keys(rules).filter((rule) => !rules[rule])).toEqual([]);
}

test('whatever agents and the user do, a run keeps to its rules and ends for a stated reason', async () => {
  const property = fc.asyncProperty(nights, async ({ attempts, landings, controls, ...settings }) => {
    const returns = [...landings];
    const { ending, state, events } = await simulate({
      ...settings,
      controls: [...controls, [9000, { kind: 'continue' }]],
      attempt: ({ n }) => attempts[n - 1] ?? VERIFIED,
      land: () => returns.shift(),
      onJob: checkJob,
    });
    expect(ending.reason, ending.message).not.toBe('error');
    expect(ending.exitCode === 0).toBe(ending.reason === 'done');
    if (ending.exitCode === 0) expect(state.stories.filter((s) => s.state === 'open' && !s.skipped)).toEqual([]);
    expect(state.amendments).toEqual([]);

    const landed = events.filter(({ outcome }) => outcome?.kind === 'landed').map(({ story }) => story);
    const reopened = controls.filter(([, { kind }]) => kind === 'reopen').length;
    expect(landed.length).toBeLessThanOrEqual(new Set(landed).size + reopened);

    const stored = (value) => JSON.parse(JSON.stringify(value));
    expect(stored(stored(events).reduce(fold, undefined))).toEqual(stored(state));
  });
  await fc.assert(property, SEEDED);
});

test('a graph either has a real cycle, or can be worked through', () => {
  const property = fc.property(graphs(true), fc.boolean(), (stories, parallel) => {
    const cycle = findCycle(stories);
    for (let i = 1; i < cycle?.length; i++)
      expect(stories.find(({ id }) => id === cycle[i - 1]).dependsOn).toContain(cycle[i]);
    expect(cycle?.at(-1)).toBe(cycle?.[0]);

    const left = structuredClone(stories);
    for (const _ of stories) Object.assign(readyStories(left, { parallel })[0] ?? {}, { state: 'done' });
    expect(left.every(({ state }) => state === 'done')).toBe(cycle === undefined);
  });
  fc.assert(property, SEEDED);
});
