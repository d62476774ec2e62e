import { expect, onTestFinished, test } from 'vitest';
import { assertUnharmed, busyProject, seeded } from './ordeal.js';
import { MODES, runWithKills } from './support.js';

const SEED = Number(process.env.SEED ?? 1);

function project() {
  const p = busyProject();
  onTestFinished(() => p.remove());
  return p;
}

/** Starts Ralph again after each kill, until a run gets to its end. Returns the points that were never reached. */
async function finishDespite(p, points, args) {
  for (let left = points; ; ) {
    const result = await runWithKills(p, left, args);
    left = result.left;
    if (result.code === 'SIGKILL') continue;
    expect(result.code, `${points.join(', ')}\n${result.out}`).toBe(0);
    return left;
  }
}

/** Every boundary once, just before or just after its write. A round takes one from each story, and one of the run. */
function roundsOf(boundaries, random) {
  const rounds = [];
  const counts = {};
  for (const boundary of boundaries) {
    const [owner] = boundary.split(' ');
    counts[owner] = (counts[owner] ?? -1) + 1;
    rounds[counts[owner]] ??= { points: [], turn: Math.floor(random() * 2) };
    const round = rounds[counts[owner]];
    round.points.push(`${['before', 'after'][round.turn++ % 2]} ${boundary}`);
  }
  return rounds.map(({ points }) => points);
}

test.for(MODES)('%s: a kill at a journal boundary loses nothing', { timeout: 900_000 }, async ([, flags]) => {
  const args = ['run', ...flags];
  const undisturbed = project();
  await finishDespite(undisturbed, [], args);
  assertUnharmed(undisturbed);
  const boundaries = undisturbed.lines('cat ../boundaries.txt');
  expect(boundaries.length).toBeGreaterThan(30);

  // Every other round, for time. The next SEED takes the rest.
  for (const points of roundsOf(boundaries, seeded(SEED)).filter((_, round) => round % 2 === SEED % 2)) {
    const p = project();
    const missed = await finishDespite(p, points, args);
    expect(() => assertUnharmed(p), points.join(', ')).not.toThrow();
    // Only the story that lands second is gated again, and which one that is varies. So does what a run has to say.
    expect(missed.filter((point) => !/S\d (gate-\w+ 2|step-started 4)|run notice/.test(point))).toEqual([]);
  }
});
