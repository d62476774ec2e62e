import { execFileSync, spawn, spawnSync } from 'node:child_process';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { processTable } from '../../../src/sys/processes.ts';
import { tempDir } from '../../support/basics.js';
import { project as scratchProject } from '../../support/project.js';

const NOBODY = 65534;
export const USERS = [
  { name: 'root', uid: 0 },
  { name: 'an ordinary user', uid: NOBODY },
];

/** A scratch HOME and a repository that belong to `user`. */
export function makeWorld({ uid }) {
  if (process.getuid() !== 0)
    throw new Error('The sandbox tests act as root and as an ordinary user: run them as root.');
  // Not under /tmp, which the sandbox treats specially.
  const p = scratchProject({}, { empty: true, dir: tempDir('/opt'), root: 'home/my project', programs: [] });
  const { dir, root: project } = p.commit({ file: 'one\n' });
  execFileSync('chown', ['-R', `${uid}:${uid}`, dir]);
  const home = p.env.HOME;
  const env = { PATH: `${dir}/bin:${path.dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, WORLD: dir };
  const options = (extra) => ({
    cwd: project,
    uid,
    gid: uid,
    encoding: 'utf8',
    ...extra,
    env: { ...env, ...extra?.env },
  });

  const world = {
    dir,
    home,
    project,
    env,
    run(command, args, extra) {
      const { status, stdout, stderr } = spawnSync(command, args, { timeout: 120_000, ...options(extra) });
      return { code: status, stdout, out: stdout + stderr };
    },
    start(command, args, extra) {
      const child = spawn(command, args, { stdio: 'ignore', ...options(extra) });
      onTestFinished(() => child.kill('SIGKILL'));
      return child;
    },
    /** Outside any sandbox. It must succeed. */
    sh(script, extra) {
      const { code, stdout, out } = world.run('/bin/sh', ['-ec', script], extra);
      if (code !== 0) throw new Error(`${script}\n${out}`);
      return stdout.trim();
    },
    has: p.has,
    /** The living processes that were started in this world. */
    processes: () => processTable.list().filter((info) => info.variable('WORLD') === dir),
  };
  return world;
}
