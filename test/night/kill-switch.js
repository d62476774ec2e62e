// Preloaded into Ralph. It kills the process at the first journal write that `$SCRATCH/kills.json` lists, and strikes
// that one off. Each write that it lets through is noted in `$SCRATCH/boundaries.txt`.
import fs from 'node:fs';
import path from 'node:path';

const [killsFile, seenFile] = ['kills.json', 'boundaries.txt'].map((name) => path.join(process.env.SCRATCH, name));
const kills = JSON.parse(fs.readFileSync(killsFile, 'utf8'));
const append = fs.appendFileSync;
const counts = new Map();

/** Such as `S2 step-started 3`. What is written for an earlier run, before this one has started, is `recovery`. */
function boundaryOf({ type, story = 'run' }) {
  const isRecovery = type !== 'run-started' && !counts.has('run run-started');
  const kind = `${isRecovery ? 'recovery' : story} ${type}`;
  counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return `${kind} ${counts.get(kind)}`;
}

function dieAt(point) {
  if (!kills.includes(point)) return;
  fs.writeFileSync(killsFile, JSON.stringify(kills.filter((other) => other !== point)));
  process.kill(process.pid, 'SIGKILL');
}

fs.appendFileSync = (file, data, ...rest) => {
  const isJournal = typeof file === 'number' && String(data).startsWith('{"type"');
  if (!isJournal) return append(file, data, ...rest);
  const boundary = boundaryOf(JSON.parse(data));
  dieAt(`before ${boundary}`);
  append(file, data, ...rest);
  dieAt(`after ${boundary}`);
  append(seenFile, `${boundary}\n`);
};
