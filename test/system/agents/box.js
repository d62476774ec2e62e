// A box runs commands with the real agent CLIs on PATH and nothing else of this machine's: loopback is the only
// network, the environment is empty, HOME is a scratch folder and the user is unprivileged.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { writeFiles } from '../../support/basics.js';
import { project } from '../../support/project.js';
import { startModel } from './model.js';
import { SETTINGS } from './settings.js';

const CHECKOUT = path.join(import.meta.dirname, '../../..');
const AGENTS = path.join(import.meta.dirname, 'node_modules');
const NOBODY = { uid: 65534, gid: 65534 };
const IS_ROOT = process.getuid() === 0;

/**
 * Makes a box that lasts for the current test.
 * `agent` is a key of SETTINGS, `script` is the model's (see model.js), and `files` are the repository's first commit.
 */
export async function createBox({ agent, script, files = { 'README.md': '# Demo\n' }, asRoot = false }) {
  if (!fs.existsSync(AGENTS)) throw new Error('The agent CLIs are not installed. Run `npm ci` in test/system/agents.');
  const p = project({}, { empty: true, root: 'repo', programs: [] }).commit(files);
  const root = p.dir;
  const at = (name) => path.join(root, name);
  const model = await startModel(at('model.sock'), script);
  const running = new Set();
  onTestFinished(async () => {
    await Promise.all([...running].map((child) => child.kill('SIGKILL') && once(child, 'close')));
    model.close();
  });

  for (const dir of ['tmp', 'ralph', 'agents/node_modules']) fs.mkdirSync(at(dir), { recursive: true });
  // Node is mounted on it.
  fs.writeFileSync(at('bin/node'), '', { flag: 'wx' });
  writeFiles(at('home'), SETTINGS[agent].home ?? {});
  const user = IS_ROOT && !asRoot ? NOBODY : {};
  if (user === NOBODY) execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, root]);

  const env = {
    PATH: [at('bin'), at('agents/node_modules/.bin'), '/usr/bin', '/bin'].join(':'),
    HOME: at('home'),
    TMPDIR: at('tmp'),
    ...SETTINGS[agent].env,
  };
  const git = (...args) => execFileSync('git', args, { cwd: at('repo'), env, encoding: 'utf8', ...user }).trim();

  /** Resolves to the exit code, stdout, and `out`: both streams together. */
  async function run(...command) {
    // Anyone but root sets the box up as root of a user namespace, and steps down again in a second one.
    const asUser = IS_ROOT || asRoot ? [] : ['unshare', '--map-user=65534', '--map-group=65534'];
    const mounts = [
      [CHECKOUT, at('ralph')],
      [AGENTS, at('agents/node_modules')],
      [process.execPath, at('bin/node')],
    ];
    const job = { command: [...asUser, ...command], cwd: at('repo'), env, user, mounts, socket: at('model.sock') };
    const namespaces = [...(IS_ROOT ? [] : ['--map-root-user']), '--net', '--pid', '--mount-proc', '--kill-child'];
    const inside = [process.execPath, path.join(import.meta.dirname, 'inside.js'), JSON.stringify(job)];
    const child = spawn('unshare', [...namespaces, ...inside], {
      env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    running.add(child);
    const result = { stdout: '', out: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => {
      result.stdout += text;
      result.out += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      result.out += text;
    });
    const [code] = await once(child, 'close').finally(() => running.delete(child));
    return { code, ...result };
  }

  return {
    root,
    repo: at('repo'),
    model,
    git,
    run,
    ralph: (...args) => run('node', at('ralph/dist/ralph.js'), ...args),
  };
}
