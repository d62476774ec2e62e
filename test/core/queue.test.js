import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apply, fold } from '../../src/core/fold.ts';
import { memoryOf } from '../../src/core/memory.ts';
import { placeInQueue } from '../../src/core/queue-words.ts';
import { FAILED, outline, simulate } from './simulation.js';

const GATE_MS = 1000;
const RETURNED = { kind: 'returned', failure: { cause: 'conflict', reason: 'a clash' } };

/**
 * A branch, and effects that work on it. A piece of work is `story#try`, and a tree is the list of its pieces.
 * `ways[story][try]` says how that try goes: `red`, `clashes` with a story, is `reformatted`, `sentBack` or `refused`.
 */
function world(ways = {}) {
  const [branch, passed, tries] = [[], new Set(), {}];
  const counts = { rounds: 0, reviews: 0, atLanding: 0 };
  const storyOf = (work) => work.split('#')[0];
  const wayOf = (work) => ways[storyOf(work)]?.[Number.parseInt(work.split('#')[1], 10)] ?? {};
  const clashes = (tree) => tree.some((work, i) => tree.slice(0, i).map(storyOf).includes(wayOf(work).clashes));
  const isGreen = (tree) => !clashes(tree) && !tree.some((work) => wayOf(work).red);
  const isDone = (id) => branch.some((work) => storyOf(work) === id);

  const effects = ({ host, takes }) => {
    async function gate(tree, signal) {
      counts.rounds++;
      await takes(GATE_MS, signal);
      if (signal.aborted || !isGreen(tree)) return false;
      return passed.add(tree.join()) && true;
    }
    return {
      async attempt({ story, claim, work }, signal) {
        if (claim) return { story, outcome: { kind: 'queued', handover: { claim }, work } };
        tries[story] = (tries[story] ?? -1) + 1;
        const made = `${story}#${tries[story]}`;
        await takes(wayOf(made).agentMs ?? 100, signal);
        const queued = { kind: 'queued', handover: { claim: { complete: true, at: host.now() } } };
        return { story, outcome: { ...(signal.aborted ? { kind: 'interrupted' } : queued), work: made } };
      },
      async checkInQueue({ story, ahead, candidate, handover: { claim }, sendBack, work: given }, signal) {
        const [base, way] = [[...branch, ...ahead.filter((work) => !branch.includes(work))], wayOf(given)];
        let work = way.reformatted && !given.endsWith('f') && !candidate ? `${given}f` : given;
        const isSame = candidate?.content === [...base, work].join();
        const isPassed = isSame || (await gate([...base, work], signal));
        if (signal.aborted) return { kind: 'interrupted', work: given };
        if (!candidate) host.emit({ type: 'queue-gates-ended', story, isGreen: isPassed });
        if (!isPassed) return { ...(way.red ? FAILED : RETURNED), work: given };
        if (!candidate) {
          if (way.sentBack && sendBack) {
            host.emit({ type: 'sent-back', story });
            work = `${work}t`;
            await gate([...base, work], signal);
          }
          host.emit({ type: 'step-started', story, step: 'review' });
          counts.reviews++;
          await takes(way.reviewMs ?? 0, signal);
          if (signal.aborted || way.refused) return { ...(signal.aborted ? { kind: 'interrupted' } : FAILED), work };
        }
        const evidence = { gates: [{ ms: GATE_MS }], findings: [] };
        return { kind: 'verified', candidate: { claim, evidence, content: [...base, work].join() }, work };
      },
      async land({ work }, { content, evidence }, signal) {
        const tree = [...branch, work];
        const hasChanged = content !== tree.join();
        if (hasChanged) counts.atLanding++;
        if (hasChanged && !(await gate(tree, signal)))
          return { ...(signal.aborted ? { kind: 'interrupted' } : RETURNED), work };
        expect([passed.has(tree.join()), isDone(storyOf(work))]).toEqual([true, false]);
        branch.push(work);
        await takes(50);
        return { kind: 'landed', commit: work, complete: true, evidence, hasChanged };
      },
      async amend({ story }) {
        branch.splice(0, Infinity, ...branch.filter((work) => storyOf(work) !== story));
        host.emit({ type: 'plan-changed', stories: planOf(host.state.stories.map(({ id }) => id)), by: 'user' });
      },
    };
  };
  const planOf = (ids) => ids.map((id) => outline(id, { state: isDone(id) ? 'done' : 'open' }));
  const run = (ids, more) => simulate({ stories: planOf(ids), slots: ids.length, effects, ...more });
  return { branch, counts, tries, run };
}

const ABC = ['A', 'B', 'C'];

test('stories are gated side by side, once each, and their reviews overlap', async () => {
  const { run, branch, counts } = world(Object.fromEntries(ABC.map((id) => [id, [{ reviewMs: 5000 }]])));
  const { ms } = await run(ABC);
  expect([branch, counts]).toEqual([['A#0', 'B#0', 'C#0'], { rounds: 3, reviews: 3, atLanding: 0 }]);
  expect(ms).toBe(100 + GATE_MS + 5000 + 3 * 50);
});

test.each([{ red: true }, { refused: true, reviewMs: 500 }])(
  'those behind a story that fails are gated again, with no agent and no second review: %o',
  async (way) => {
    const { run, branch, counts, tries } = world({ A: [way] });
    await run(ABC);
    expect([branch, tries]).toEqual([['B#0', 'C#0', 'A#1'], { A: 1, B: 0, C: 0 }]);
    expect(counts).toMatchObject({ reviews: way.refused ? 4 : 3, atLanding: 0 });
  },
);

test('a clash with a story that then fails costs nothing', async () => {
  const { run, branch, tries } = world({ A: [{ refused: true, reviewMs: 3000 }], B: [{ clashes: 'A' }] });
  await run(['A', 'B']);
  expect([branch, tries.B]).toEqual([['B#0', 'A#1'], 0]);
});

test('a long review is overtaken, and is not repeated', async () => {
  const { run, branch, counts } = world({ A: [{ reviewMs: 600_000 }] });
  await run(ABC);
  expect([branch, counts.reviews]).toEqual([['B#0', 'C#0', 'A#0'], 3]);
});

test.each(['skip', 'done'])('a story that waits to land is withdrawn by `story %s`', async (kind) => {
  const { run, branch } = world({ A: [{ reviewMs: 5000 }] });
  const { events } = await run(ABC, { controls: [[3000, { kind, story: 'B' }]], killAt: 5000 });
  const rechecked = events.filter(({ type, story }) => type === 'queue-check-started' && story === 'C');
  expect([branch, rechecked.map(({ behind }) => behind).slice(0, 2)]).toEqual([[], [['A', 'B'], ['A']]]);
});

test('advice for a story that waits to land reaches an agent first', async () => {
  const { run, branch } = world({ A: [{ reviewMs: 5000 }] });
  await run(['A', 'B'], { controls: [[3000, { kind: 'retry', story: 'B', note: 'Use tabs' }]] });
  expect(branch).toEqual(['A#0', 'B#1']);
});

test('after a stop, the stories that waited are gated side by side again', async () => {
  const { run } = world(Object.fromEntries(ABC.map((id) => [id, [{ reviewMs: 5000 }]])));
  const { state } = await run(ABC, { controls: [[500, { kind: 'stop', now: true }]] });
  expect((await run(ABC, { memory: memoryOf(state) })).ms).toBe(GATE_MS + 5000 + 3 * 50);
});

test('each story has a place, and something that it waits for', async () => {
  const { run } = world({ A: [{ reviewMs: 5000 }], C: [{ clashes: 'A' }] });
  const { state } = await run(ABC, { killAt: 3000 });
  expect(state.active.map((active) => placeInQueue(state, active))).toEqual([
    { place: 1, text: '1st in the landing queue' },
    { place: 2, text: '2nd in the landing queue, waits for A' },
    { text: 'does not fit with A, B, waits to see if they land' },
  ]);
});

const IDS = ['A', 'B', 'C', 'D', 'E'];
const sometimes = (arbitrary) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, arbitrary);
const flag = sometimes(fc.constant(true));
const way = fc.record({
  agentMs: fc.integer({ min: 1, max: 2500 }),
  reviewMs: sometimes(fc.integer({ min: 1, max: 30_000 })),
  clashes: sometimes(fc.constantFrom(...IDS)),
  ...{ red: flag, refused: flag, reformatted: flag, sentBack: flag },
});
const time = fc.integer({ min: 0, max: 8000 });
const control = fc.oneof(
  fc.constantFrom({ kind: 'stop' }, { kind: 'stop', now: true }),
  fc.record({ kind: fc.constantFrom('reject', 'skip'), story: fc.constantFrom(...IDS), reason: fc.constant('No') }),
);
const night = fc.record({
  slots: fc.integer({ min: 2, max: 5 }),
  allowRed: sometimes(fc.constant(true)),
  controls: fc.array(fc.tuple(time, control), { maxLength: 2 }),
  killAt: fc.option(time, { nil: undefined, freq: 2 }),
});

/** As the next run does it: a landing either reached the branch, or never began. */
function settle(state, branch) {
  for (const { story, candidate } of [...state.active]) {
    const { work } = state.stories.find(({ id }) => id === story);
    const landed = { kind: 'landed', complete: true, evidence: candidate?.evidence };
    if (branch.includes(work)) apply(state, { type: 'land-ended', story, outcome: landed });
    else apply(state, { type: 'attempt-ended', story, outcome: { kind: 'interrupted', work } });
  }
}

test('through reds, conflicts, rejects, stops and kills, each story lands once, and only as it was gated', async () => {
  const ways = fc.record(Object.fromEntries(IDS.map((id) => [id, fc.array(way, { maxLength: 2 })])));
  const property = fc.asyncProperty(ways, fc.array(night, { maxLength: 3 }), async (given, nights) => {
    const { run, branch, counts } = world(given);
    let last;
    for (const settings of [...nights, { slots: 3, controls: [] }]) {
      const { ending, state, events } = await run(IDS, { ...settings, memory: memoryOf(last), maxAttempts: 4 });
      expect(ending?.reason, ending?.message).not.toBe('error');
      const stored = (value) => JSON.parse(JSON.stringify(value));
      expect(stored(stored(events).reduce(fold, undefined))).toEqual(stored(state));
      if (ending) apply(state, { type: 'run-ended', ...ending });
      else settle(state, branch);
      last = state;
    }
    const wanted = last.stories.filter(({ id, skipped }) => !skipped || branch.some((work) => work[0] === id));
    expect(branch.map((work) => work[0]).sort()).toEqual(wanted.map(({ id }) => id));
    // Only a tip that moves from outside the queue needs a round of gates at the landing.
    const rejects = nights.flatMap(({ controls }) => controls).filter(([, { kind }]) => kind === 'reject');
    if (rejects.length === 0) expect(counts.atLanding).toBe(0);
  });
  await fc.assert(property, { seed: 19, numRuns: 300 });
});
