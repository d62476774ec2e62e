// Kills Ralph at random instants, and checks each project once it is finished. Usage: npm run soak -- [KILLS] [SEED]
import assert from 'node:assert/strict';
import { assertUnharmed, busyProject, seeded } from '../test/night/ordeal.js';

const [wanted = 200, seed = Date.now() % 1_000_000] = process.argv.slice(2).map(Number);
const random = seeded(seed);
const MODES = [[], ['--parallel', '2']].flatMap((flags) => [
  { args: ['run', ...flags], spanMs: 1000 },
  { args: ['run', ...flags, '--review', 'always'], spanMs: 1500, isRough: true },
]);

/** A commit hook, an agent that marks its story and commits, and a reviewer that edits. */
function roughen(p) {
  p.hook('pre-commit', 'true');
  p.script(
    (a) => {
      a.work();
      a.mark();
      a.sh('git add src prd.json && git commit -qm mine src prd.json');
      a.claim();
    },
    (a) => {
      a.write('review.txt', '');
      a.verdict('PASS');
    },
  );
}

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

/** Takes one project to its end, killing up to `most` of its runs. Returns how many that were. */
async function soak(mode, most) {
  const p = busyProject();
  if (mode.isRough) roughen(p);
  try {
    for (let kills = 0; ; kills++) {
      const { child, done } = p.start(mode.args);
      const kill = random() < 0.3 ? () => killEverything(p) : () => child.kill('SIGKILL');
      const timer = kills < most ? setTimeout(kill, random() * mode.spanMs) : undefined;
      const { code, out } = await done;
      clearTimeout(timer);
      p.write(`../run-${kills + 1}.txt`, out);
      // This settles at about four kills a project, however fast the machine is.
      mode.spanMs *= code === 'SIGKILL' ? 1.1 : 0.7;
      if (code === 'SIGKILL') continue;
      assert.equal(code, 0, out);
      assertUnharmed(p);
      p.remove();
      return kills;
    }
  } catch (error) {
    killEverything(p);
    console.error(`ralph ${mode.args.join(' ')} failed the soak. Its project is kept in ${p.dir}`);
    throw error;
  }
}

console.log(`Seed ${seed}`);
let [kills, projects] = [0, 0];
while (kills < wanted) {
  kills += await soak(MODES[projects++ % MODES.length], wanted - kills);
  console.log(`${kills} kills, ${projects} projects: each story landed once, and the user's files are intact`);
}
