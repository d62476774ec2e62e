import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { processTable } from '../../src/sys/processes.ts';
import { PATIENT } from '../support/basics.js';
import { project } from '../support/project.js';

/** It waits while it is held, and is blocked where ~/block-ID exists. */
async function implement(a) {
  while (a.isRaised('hold')) await a.sleep(50);
  if (a.sh('ls ~').split('\n').includes(`block-${a.story}`)) return a.say('<promise>BLOCKED: needs a key</promise>');
  a.write(`${a.story}.txt`, 'done\n');
  a.say('<promise>DONE</promise>');
}

/** A user's home, `home` in `dir`, with a project of two stories in ~/shop. Ralph runs there, with ~/bin on its PATH. */
export function makeHome({ dir, variables, config = {} } = {}) {
  const p = project({}, { empty: true, dir, root: 'home/shop' }).script(implement);
  const home = p.env.HOME;
  const at = (file) => path.join(home, file);
  p.write(at('bin/.keep'), '');
  Object.assign(p.env, { PATH: `${at('bin')}:${p.env.PATH}`, TMUX_TMPDIR: home }, variables);
  const userStories = ['Show the basket', 'Take payments'].map((title, index) => ({
    id: `US-00${index + 1}`,
    title,
    passes: false,
  }));
  p.commit({
    'prd.json': { branchName: 'ralph/online-checkout', userStories },
    '.ralph/config.yaml': { engine_command: p.engineCommand, commands: { test: 'test -e prd.json' }, ...config },
  });

  /** Whatever this test has started, also through ssh, which passes no other variable on. */
  const processes = () => processTable.list().filter((info) => info.variable('HOME') === home);
  onTestFinished(async () => {
    const killAll = () => processes().filter(({ pid }) => kill(pid));
    await expect.poll(killAll, PATIENT).toEqual([]);
  });

  const status = () => p.json('status');
  return {
    home,
    root: p.root,
    at,
    git: p.git,
    ralph: p.command,
    engineCommand: p.engineCommand,
    status,
    processes,
    hold: () => p.raise('hold'),
    release: () => p.lower('hold'),
    /** Waits for an agent, and gives its environment. */
    async agentEnv() {
      await p.until(() => p.calls().length > 0);
      const { env, umask } = p.calls().at(-1);
      return Object.entries({ ...env, umask: umask.toString(8).padStart(4, '0') }).map((entry) => entry.join('='));
    },
    untilRun: (state) =>
      expect.poll(async () => (await status()).run?.state, { ...PATIENT, interval: 400 }).toBe(state),
  };
}

function kill(pid) {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}
