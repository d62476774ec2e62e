// Scratch projects for the benchmark, and a stopwatch.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { RALPH } from '../test/support/basics.js';
import { Scratch } from '../test/support/scratch.js';

export { RALPH };

const user = new Scratch({}, { empty: true, root: 'projects' });
process.on('exit', () => user.remove());
user.git('config', '--global', 'gc.auto', '0');
export const scratch = user.root;
export const env = { PATH: process.env.PATH, HOME: user.env.HOME };

/** A line of shell: starting the tests' scripted agent would take longer than what is measured. */
export const INSTANT_AGENT = 'cat > /dev/null; echo done > "out-$RALPH_STORY_ID.txt"; echo "<promise>DONE</promise>"\n';

export const sh = (cwd, command) => execFileSync('sh', ['-c', command], { cwd, env, encoding: 'utf8' });

/** With `chains`, each story depends on the one that many places before it. */
export function createProject({ stories, files = 0, agent = INSTANT_AGENT, gate = 'true\n', chains }) {
  const dir = fs.mkdtempSync(path.join(scratch, 'project-'));
  const { root, write, commit } = new Scratch({}, { empty: true, dir, root: 'shop', env });
  const userStories = Array.from({ length: stories }, (_, i) => ({
    id: `S${i + 1}`,
    title: `Write file ${i + 1}`,
    acceptanceCriteria: [`out-S${i + 1}.txt exists`],
    dependsOn: i >= chains ? [`S${i + 1 - chains}`] : [],
    passes: false,
  }));
  write('prd.json', JSON.stringify({ branchName: 'ralph/bench', userStories }, null, 2));
  write('.ralph/config.yaml', 'engine_command: sh agent.sh\ncommands:\n  test: sh gate.sh\n');
  write('agent.sh', agent);
  write('gate.sh', gate);
  for (let i = 0; i < files; i++) write(`src/${i % 500}/${i}.txt`, `${i}\n`);
  // Git rereads files that are as new as its index.
  sh(root, 'find . -type f -exec touch -t 202001010000 {} +');
  commit();
  return root;
}

export const rewind = (root) =>
  sh(
    root,
    'git checkout -qf main && git clean -qfd && rm -rf .git/ralph && git update-ref -d refs/heads/ralph/bench && git status -s',
  );

/** Milliseconds. A command that fails has measured nothing. */
export function time(cwd, command, args) {
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8', maxBuffer: Infinity });
  if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}:\n${stdout.slice(-2000)}${stderr}`);
  return performance.now() - began;
}

export const timeRalph = (cwd, ...args) => time(cwd, process.execPath, [RALPH, ...args]);

/** The median of each measurement. They take turns, so that a busy moment hits them alike. */
export function medians(rounds, ...measurements) {
  const samples = Array.from({ length: rounds }, () => measurements.map((measure) => measure()));
  return measurements.map((_, i) => samples.map((round) => round[i]).sort((a, b) => a - b)[Math.floor(rounds / 2)]);
}
