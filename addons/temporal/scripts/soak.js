// Takes plans through a fleet that keeps breaking, and checks each. Usage: npm run soak -- [RUNS] [SEED]
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { seeded } from '../../../test/night/ordeal.js';
import { plan } from '../../../test/support/scratch.js';
import { Fleet } from '../test/support/fleet.js';
import { Server } from '../test/support/server.js';

const STORIES = 16;
const FAULTS_A_RUN = 8;

const [runs = 10, seed = Date.now() % 1_000_000] = process.argv.slice(2).map(Number);
const random = seeded(seed);
const pick = (list) => list[Math.floor(random() * list.length)];

const stopWorker =
  (signal) =>
  async ({ fleet, workers }, name) => {
    workers[name].child.kill(signal);
    await workers[name].done;
    workers[name] = await fleet.worker(name);
  };

const FAULTS = {
  'workers killed': stopWorker('SIGKILL'),
  'workers told to leave': stopWorker('SIGTERM'),
  async 'workers frozen'({ workers }, name) {
    workers[name].child.kill('SIGSTOP');
    await sleep(random() * 12_000);
    workers[name].child.kill('SIGCONT');
  },
  async 'servers killed'({ fleet }) {
    await fleet.server.kill();
    await fleet.server.up();
  },
  async 'starters killed'(run) {
    if (run.fleet.saw('run-ended').length > 0) return;
    run.starter.child.kill('SIGKILL');
    await run.starter.done;
    await sleep(random() * 5000);
    run.starter = run.fleet.start(['run']);
  },
};

async function check(fleet, { code, out }) {
  assert.equal(code, 0, out);
  const stories = Array.from({ length: STORIES }, (_, i) => `S${i + 1}`);
  assert.deepEqual(fleet.landedInRemote().sort(), stories.sort());
  assert.deepEqual(fleet.landed(), fleet.landedInRemote());
  assert.deepEqual(fleet.changes(), []);
  assert.equal(fleet.read('progress.txt').match(/Wrote S\d+/g).length, STORIES);
  assert.deepEqual(fleet.mirrored(), await fleet.published());
  for (const history of await fleet.histories()) await fleet.replay(history);
}

async function soak(server, tally) {
  const fleet = new Fleet(server, { 'prd.json': plan(STORIES), 'check.sh': 'sleep 0.7\n' });
  fleet.env.RALPH_HEARTBEAT_TIMEOUT = '5s';
  try {
    const run = { fleet, workers: await fleet.workers('ant', 'bee', 'cat'), starter: fleet.launch('--parallel', '3') };
    await fleet.until(() => fleet.asked().length > 0);
    for (let n = 0; n < FAULTS_A_RUN && run.starter.child.exitCode === null; n++) {
      await sleep(random() * 3000);
      const fault = pick(Object.keys(FAULTS));
      await FAULTS[fault](run, pick(Object.keys(run.workers)));
      tally[fault] = (tally[fault] ?? 0) + 1;
    }
    await fleet.until(() => run.starter.child.exitCode !== null);
    await check(fleet, await run.starter.done);
  } catch (error) {
    console.error(`Seed ${seed}. The project is kept in ${fleet.root}`);
    for (const child of fleet.children) child.kill('SIGKILL');
    throw error;
  }
  fleet.remove();
}

const server = await Server.start({ 'limit.historyCount.suggestContinueAsNew': 150 });
try {
  const tally = {};
  for (let n = 1; n <= runs; n++) {
    await soak(server, tally);
    console.log(`${n} of ${runs} runs hold:`, JSON.stringify(tally));
  }
} finally {
  await server.remove();
}
