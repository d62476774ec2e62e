import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import { followerDir, followerLog, readFollower } from '../../store/follower.ts';
import { startInBackground } from '../../sys/background.ts';
import { makePrivateDir, PRIVATE_FILE } from '../../sys/files.ts';
import { packageFile } from '../../sys/package.ts';
import { LOCAL, splitCommandLine, withoutFlag } from '../command-line.ts';

const PATIENCE_MS = 20_000;

/** Runs `ralph ARGV` where it outlives this terminal. Returns its log, once `ralph stop` can reach it. */
export async function followInBackground({ cwd, stateDir }: Project, argv: readonly string[]): Promise<string> {
  makePrivateDir(followerDir(stateDir));
  const log = followerLog(stateDir);
  const output = fs.openSync(log, 'w', PRIVATE_FILE);
  const args = [
    packageFile('dist', 'ralph.js'),
    `--host=${LOCAL}`,
    ...withoutFlag(splitCommandLine(argv).rest, '--detach'),
  ];
  const env = { ...process.env, RALPH_UNATTENDED: '1' };
  await startInBackground(process.execPath, args, { cwd, env, output }).finally(() => fs.closeSync(output));
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await sleep(25))
    if (readFollower(stateDir) || fs.statSync(log).size > 0) return log;
  throw new RalphError('failed', 'Ralph did not start in the background.', { next: 'Run it without --detach.' });
}
