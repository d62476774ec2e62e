import path from 'node:path';

export const MODES = [
  ['serial', []],
  ['parallel', ['--parallel', '2']],
];

/** Runs Ralph until it reaches one of `points`, such as `before S1 land-ended 1`. Returns the points that are left. */
export async function runWithKills(p, points, args = ['run']) {
  p.write('../kills.json', JSON.stringify(points));
  const node = ['--import', path.join(import.meta.dirname, 'kill-switch.js')];
  const result = await p.start(args, { node }).done;
  return { ...result, left: JSON.parse(p.read('../kills.json')) };
}

export async function killAt(p, point, args) {
  const { code, out } = await runWithKills(p, [point], args);
  if (code !== 'SIGKILL') throw new Error(`The run never got to ${point}:\n${out}`);
}

export const journalFile = (p) => p.lines('ls .git/ralph/runs/*/journal.jsonl').at(-1);

export const runState = async (p) => (await p.json('status')).run?.state;

/** Shell for a gate or a hook: the first time that `condition` holds, it lets the test know and hangs. */
export const stallOnce = (condition = 'true') =>
  `if ${condition} && mkdir "$SCRATCH/once" 2>/dev/null; then touch "$SCRATCH/stalled.flag"; sleep 600; fi\n`;
