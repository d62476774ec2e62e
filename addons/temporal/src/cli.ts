#!/usr/bin/env node
import os from 'node:os';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import {
  asFault,
  collect,
  examples,
  interruptibly,
  openProject,
  printable,
  slug,
  text,
  wholeNumber,
} from '../../../src/addon.ts';
import manifest from '../package.json' with { type: 'json' };
import { readMark } from './starter/mark.ts';
import type { TrialFlags } from './trial.ts';
import type { WorkerFlags } from './worker/worker.ts';

function workerName(value: string): string {
  if (/^\w[\w.-]{0,62}$/.test(value)) return value;
  throw new InvalidArgumentError('Use letters, digits, dots and dashes.');
}

const untilStopped = (work: (signal: AbortSignal) => Promise<unknown>) =>
  interruptibly((signal) => work(signal).then(() => 0));

const program = new Command('ralph-temporal')
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride();

program
  .command('worker')
  .description('work on the stories of runs that `ralph run --temporal` starts')
  .requiredOption('--allow-remote <url>', 'a git remote whose runs this worker takes (repeatable)', collect)
  .option('--temporal <address>', 'the Temporal server (default: TEMPORAL_ADDRESS)', text)
  .option('--slots <n>', 'agents at once, for each remote', wholeNumber(1), 1)
  .option('--name <name>', 'what status and report call it', workerName, slug(os.hostname()) || 'worker')
  .option('--sandbox', 'confine agents, gates and commit hooks with bubblewrap, whatever a run asks for')
  .addHelpText('after', examples('ralph-temporal worker --temporal hub:7233 --allow-remote git@hub:shop.git --slots 2'))
  .action(async (flags: WorkerFlags) => {
    const { runWorker } = await import('./worker/worker.ts');
    await untilStopped((signal) => runWorker(flags, signal));
  });

program
  .command('trial')
  .description('start a Temporal server, a remote and two workers on this machine, for the project in this folder')
  .option('--port <port>', "the server's port on 127.0.0.1", wholeNumber(1), 7233)
  .option('--sandbox', 'start the workers with --sandbox')
  .action(async (flags: TrialFlags) => {
    const { runTrial } = await import('./trial.ts');
    await untilStopped((signal) => runTrial(flags, signal));
  });

// `ralph status` and its kin start this in the background.
program.command('follow <folder>', { hidden: true }).action(async (folder: string) => {
  const project = await openProject(folder);
  const mark = readMark(project);
  const { rejoin } = await import('./starter/rejoin.ts');
  if (mark) await untilStopped((signal) => rejoin(project, mark, {}, { signal }));
});

for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  const { message, next, exitCode } = asFault(error);
  process.stderr.write(printable(`ralph-temporal: ${message}\n${next}\n`));
  if (process.env.RALPH_DEBUG) console.error(error);
  process.exit(exitCode);
}
