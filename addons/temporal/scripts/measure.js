// Measures stories a minute with 1, 2 and 4 workers on this machine, for docs/fleet.md. The agent and the gate sleep.
import os from 'node:os';
import { plan } from '../../../test/support/scratch.js';
import { Fleet } from '../test/support/fleet.js';
import { Server } from '../test/support/server.js';

const AGENT_SECONDS = 5;
const STORIES_PER_WORKER = 6;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

async function measure(server, workers, gateSeconds) {
  const stories = workers * STORIES_PER_WORKER;
  const fleet = new Fleet(server, { 'prd.json': plan(stories), 'check.sh': `sleep ${gateSeconds}\n` });
  try {
    await fleet.workers(...Array.from({ length: workers }, (_, i) => `w${i + 1}`));
    const agent = `cat >/dev/null; sleep ${AGENT_SECONDS}; echo done >"$RALPH_STORY_ID.txt"; echo '<promise>DONE</promise>'`;
    await fleet.run(0, '--parallel', String(workers), '--engine-command', agent);
    const [started, landed] = [fleet.saw('attempt-started'), fleet.saw('land-ended')];
    const landing = fleet.saw('step-started').filter(({ step }) => step === 'land');
    const seconds = (from, to) =>
      mean(to.map(({ story, at }) => at - from.find((one) => one.story === story).at)) / 1000;
    const histories = await fleet.histories();
    return {
      gate: gateSeconds,
      workers,
      stories,
      'stories a minute': Number(((stories * 60_000) / (landed.at(-1).at - started[0].at)).toFixed(1)),
      'attempt, s': Number(seconds(started, fleet.saw('attempt-ended')).toFixed(2)),
      'landing, s': Number(seconds(landing, landed).toFixed(2)),
      'history events a story': Math.round(histories.flatMap(({ events }) => events).length / stories),
      load: Number(os.loadavg()[0].toFixed(1)),
    };
  } finally {
    fleet.remove();
  }
}

const server = await Server.start();
try {
  const rows = [];
  for (const gateSeconds of [0, 3])
    for (const workers of [1, 2, 4]) rows.push(await measure(server, workers, gateSeconds));
  console.log(`${os.availableParallelism()} cores (${os.cpus()[0].model}), Node ${process.versions.node}`);
  console.table(rows);
} finally {
  await server.remove();
}
