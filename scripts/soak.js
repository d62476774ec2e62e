// Kills Ralph at random instants, and checks each project once it is finished. Usage: npm run soak -- [KILLS] [SEED]
import assert from 'node:assert/strict';
import { assertUnharmed, busyProject, seeded } from '../test/night/ordeal.js';

const [wanted = 200, seed = Date.now() % 1_000_000] = process.argv.slice(2).map(Number);
const random = seeded(seed);
const MODES = [['run'], ['run', '--parallel', '2']];

/** As a power cut would, it also takes whatever Ralph has started, git included. */
function killEverything(p) {
  for (const pid of p.survivors()) {
    try {
      process.kill(Number(pid), 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  }
}

/** Takes one project to its end. Each run is killed some time within `spanMs`, up to `most` times. */
async function soak(args, { spanMs, most }) {
  const p = busyProject();
  try {
    for (let kills = 0; ; kills++) {
      const began = performance.now();
      const { child, done } = p.start(args);
      const kill = random() < 0.3 ? () => killEverything(p) : () => child.kill('SIGKILL');
      const timer = kills < most ? setTimeout(kill, random() * spanMs) : undefined;
      const { code, out } = await done;
      clearTimeout(timer);
      p.write(`../run-${kills + 1}.txt`, out);
      if (code === 'SIGKILL') continue;
      const ms = performance.now() - began;
      assert.equal(code, 0, out);
      assertUnharmed(p);
      p.remove();
      return { kills, ms };
    }
  } catch (error) {
    killEverything(p);
    console.error(`ralph ${args.join(' ')} failed the soak. Its project is kept in ${p.dir}`);
    throw error;
  }
}

console.log(`Seed ${seed}`);
const spans = [];
for (const args of MODES) spans.push((await soak(args, { most: 0 })).ms * 0.7);

let [kills, projects] = [0, 0];
while (kills < wanted) {
  const mode = projects++ % MODES.length;
  kills += (await soak(MODES[mode], { spanMs: spans[mode], most: Math.min(8, wanted - kills) })).kills;
  console.log(`${kills} kills, ${projects} projects: each story landed once, and the user's files are intact`);
}
