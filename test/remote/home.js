import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { processTable } from '../../src/sys/processes.ts';
import { GIT_CONFIG, PATIENT, writeFile } from '../support/basics.js';
import { scratchDir } from '../sys/support.js';
import { runRalph, writeScript } from './support.js';

/** It waits while ~/hold exists, and is blocked where ~/block-ID does. */
const AGENT = `cat > /dev/null
{ env; echo "umask=$(umask)"; } > ~/draft && mv ~/draft ~/agent-env
while [ -e ~/hold ]; do sleep 0.1; done
[ -e ~/block-$RALPH_STORY_ID ] && echo '<promise>BLOCKED: needs a key</promise>' && exit
echo done > "$RALPH_STORY_ID.txt"
echo '<promise>DONE</promise>'`;

/** A user's home folder with a project of two stories in ~/shop. Ralph runs there, with ~/bin first on its PATH. */
export function makeHome({ home = scratchDir(), variables, config = {} } = {}) {
  const at = (file) => path.join(home, file);
  const root = at('shop');
  const env = { HOME: home, PATH: `${at('bin')}:${process.env.PATH}`, TMUX_TMPDIR: home, ...variables };
  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const stories = ['Show the basket', 'Take payments'].map((title, index) => ({
    id: `US-00${index + 1}`,
    title,
    passes: false,
  }));
  writeFile(at('.gitconfig'), GIT_CONFIG);
  writeScript(at('bin/agent'), AGENT);
  writeFile(at('shop/prd.json'), JSON.stringify({ branchName: 'ralph/online-checkout', userStories: stories }));
  const settings = { engine_command: at('bin/agent'), commands: { test: 'test -e prd.json' }, ...config };
  writeFile(at('shop/.ralph/config.yaml'), JSON.stringify(settings));
  git('init', '-qb', 'main');
  git('add', '.');
  git('commit', '-qm', 'Plan the shop');

  /** Whatever this test has started, detached runs included. */
  const processes = () => processTable.list().filter((info) => info.variable('HOME') === home);
  onTestFinished(async () => {
    const killAll = () => processes().filter(({ pid }) => kill(pid));
    await expect.poll(killAll, PATIENT).toEqual([]);
  });

  const ralph = (args, { cwd = root, env: extra } = {}) => runRalph(args, { cwd, env: { ...env, ...extra } });
  const status = async () => JSON.parse((await ralph(['status', '--json'])).stdout);
  return {
    home,
    root,
    at,
    git,
    ralph,
    status,
    processes,
    hold: () => writeFile(at('hold'), ''),
    release: () => fs.rmSync(at('hold')),
    /** Waits for an agent, and gives its environment. */
    async agentEnv() {
      await expect.poll(() => fs.existsSync(at('agent-env')), PATIENT).toBe(true);
      return fs.readFileSync(at('agent-env'), 'utf8').split('\n');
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
