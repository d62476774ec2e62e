// A machine of the test's own: a home, projects with a scripted agent, and `ralph serve`.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { readLock } from '../../src/store/lock.ts';
import { which } from '../../src/sys/which.ts';
import { GIT_CONFIG, RALPH, tempDir, writeFiles } from '../support/basics.js';

/** Neither tmux nor a real agent is among them. */
const PROGRAMS = ['git', 'sh', 'env', 'grep', 'cat', 'sleep', 'mkfifo'];

const CONFIG = {
  engine: 'claude',
  engines: { claude: { command: path.join(import.meta.dirname, 'agent.js') } },
  commands: { test: '! grep -r BUG src && echo all tests passed' },
};

function planOf(name, stories) {
  const userStories = stories.map((story, index) => ({
    id: `US-00${index + 1}`,
    ...(typeof story === 'string' ? { title: story } : story),
    passes: false,
  }));
  return { project: name, branchName: `ralph/${name}`, userStories };
}

export class Machine {
  home = tempDir();
  env = { HOME: this.home, PATH: path.join(this.home, 'bin'), GIT_CONFIG_NOSYSTEM: '1' };
  #children = [];
  #roots = [];

  constructor() {
    writeFiles(this.home, { '.gitconfig': GIT_CONFIG });
    fs.mkdirSync(this.env.PATH);
    fs.symlinkSync(process.execPath, path.join(this.env.PATH, 'node'));
    for (const name of PROGRAMS) fs.symlinkSync(which(name), path.join(this.env.PATH, name));
  }

  /** `exited` gives the exit code and all that was printed. */
  ralph(args, cwd = this.home) {
    const child = spawn(process.execPath, [RALPH, ...args], { cwd, env: this.env, stdio: ['ignore', 'pipe', 'pipe'] });
    const started = { child, output: '' };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        started.output += text;
      });
    }
    started.exited = once(child, 'close').then(([code]) => ({ code, output: started.output }));
    this.#children.push(started);
    return started;
  }

  /** `script` lists the agent's turns by story id. Without one, it does the story at once. */
  project(name, { stories, script = {}, config = {}, files = {}, registered = true }) {
    const [root, stage] = [path.join(this.home, name), path.join(this.home, `${name}.stage`)];
    const engines = { claude: { ...CONFIG.engines.claude, env: { STAGE: stage } } };
    const git = (...args) => execFileSync('git', args, { cwd: root, env: this.env, encoding: 'utf8' }).trim();
    writeFiles(stage, { 'script.json': script });
    writeFiles(root, {
      'prd.json': planOf(name, stories),
      '.ralph/config.yaml': { ...CONFIG, engines, ...config },
      'src/index.txt': 'start\n',
      ...files,
    });
    git('init', '-qb', 'main');
    git('add', '-A');
    git('commit', '-qm', 'Start');
    if (registered) this.register(name, root);
    this.#roots.push(root);
    return {
      root,
      stage,
      git,
      write: (more) => writeFiles(root, more),
      plan: () => JSON.parse(fs.readFileSync(path.join(root, 'prd.json'), 'utf8')).userStories,
      run: (...flags) => this.ralph(['run', ...flags], root),
      /** Lets an agent past its `until`. */
      cue: (cue) => writeFiles(stage, { [cue]: '' }),
      prompt: (story, turn = 1) => fs.readFileSync(path.join(stage, `prompt-${story}-${turn}`), 'utf8'),
    };
  }

  register(name, root) {
    fs.mkdirSync(path.join(this.home, '.config/ralph'), { recursive: true });
    fs.appendFileSync(path.join(this.home, '.config/ralph/projects'), `${name}=${root}\n`);
  }

  async serve({ flags = [], listen = ':0', cwd } = {}) {
    const started = this.ralph(['serve', '--listen', listen, ...flags], cwd);
    const link = await new Promise((resolve, reject) => {
      started.child.stdout.on('data', () => {
        const [found] = /http:\/\/[^\s"]+(?=[\s"])/.exec(started.output) ?? [];
        if (found) resolve(found);
      });
      started.exited.then(({ output }) => reject(new Error(output)));
    });
    const { origin, port } = new URL(link);
    return Object.assign(started, { link, origin, port });
  }

  async close() {
    const holders = () => this.#roots.flatMap((root) => readLock(path.join(root, '.git/ralph')) ?? []);
    for (const { pid } of holders()) process.kill(pid);
    for (const { child } of this.#children) child.kill();
    await Promise.all(this.#children.map(({ exited }) => exited));
    while (holders().length > 0) await new Promise((resolve) => setTimeout(resolve, 50));
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
