// A real project in a temporary folder, with a HOME of its own and a scripted `claude` on its PATH.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GIT_CONFIG, RALPH, tempDir, writeFile } from './basics.js';

/** Red while any file under src/ says "bad". */
export const CHECK = 'if grep -rs bad src; then exit 1; fi\n';
export const CONFIG = 'commands:\n  test: sh check.sh\n';

export const story = (n, more) => ({
  id: `S${n}`,
  title: `Part ${n}`,
  acceptanceCriteria: [`src/S${n}.txt says good`],
  passes: false,
  ...more,
});

/** `stories` is a list, or how many. */
export function plan(stories, more) {
  const userStories = Array.isArray(stories) ? stories : Array.from({ length: stories }, (_, i) => story(i + 1));
  return `${JSON.stringify({ project: 'shop', branchName: 'ralph/shop', ...more, userStories }, null, 2)}\n`;
}

export class Scratch {
  /** A null in `files` leaves that file out. */
  constructor(files = {}, { git = true } = {}) {
    this.dir = tempDir();
    this.root = path.join(this.dir, 'my shop');
    this.children = [];
    const agent = path.join(import.meta.dirname, 'agent.js');
    this.write('../bin/claude', `#!/bin/sh\nexec '${process.execPath}' '${agent}' '${this.dir}' "$@"\n`, 0o755);
    this.write('../home/.gitconfig', GIT_CONFIG);
    const PATH = [path.join(this.dir, 'bin'), path.dirname(process.execPath), '/usr/bin', '/bin'].join(':');
    this.env = { PATH, HOME: path.join(this.dir, 'home'), LANG: 'C.UTF-8', SCRATCH: this.dir };
    this.script();

    const all = {
      'prd.json': plan(2),
      'check.sh': CHECK,
      '.ralph/config.yaml': CONFIG,
      'notes.txt': 'one\n',
      ...files,
    };
    for (const [file, text] of Object.entries(all)) if (text !== null) this.write(file, text);
    if (git) this.sh('git init -qb main && git add -A && git commit -qm first');
  }

  /** The functions run in the agent's process, so they can use nothing but their argument. */
  script(implement = (a) => a.finish(), review = (a) => a.verdict('PASS')) {
    this.write('../scripts.mjs', `export const implement = ${implement};\nexport const review = ${review};\n`);
    return this;
  }

  at = (file) => path.resolve(this.root, file);
  read = (file) => fs.readFileSync(this.at(file), 'utf8');
  has = (file) => fs.existsSync(this.at(file));
  write = (file, text, mode) => writeFile(this.at(file), text, mode);
  hook = (name, body) => this.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
  sh = (command) =>
    execFileSync('sh', ['-c', command], { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  lines = (command) => this.sh(command).split('\n').filter(Boolean);

  start(args, { cwd = '.', env, node = [] } = {}) {
    const options = { cwd: this.at(cwd), env: { ...this.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] };
    const child = spawn(process.execPath, [...node, RALPH, ...args], options);
    this.children.push(child);
    const seen = { stdout: '', out: '' };
    child.stdout
      .setEncoding('utf8')
      .on('data', (text) => Object.assign(seen, { stdout: seen.stdout + text, out: seen.out + text }));
    child.stderr.setEncoding('utf8').on('data', (text) => Object.assign(seen, { out: seen.out + text }));
    const done = new Promise((resolve) =>
      child.on('close', (code, signal) => resolve({ code: code ?? signal, ...seen })),
    );
    return { child, done };
  }
  ralph = (...args) => this.start(args).done;
  json = async (...args) => JSON.parse((await this.ralph(...args, '--json')).stdout);
  states = async (...args) => (await this.json('status', ...args)).stories.map(({ state }) => state);

  /** Runs Ralph, and throws with its output unless it exits with `code`. */
  async exits(code, ...args) {
    const result = await this.ralph(...args);
    if (result.code !== code)
      throw new Error(`ralph ${args.join(' ')} exited ${result.code}, not ${code}:\n${result.out}`);
    return result.out;
  }

  /** Runs until the agent stalls, then sends the signal. */
  async interrupt(signal, args = ['run']) {
    const { child, done } = this.start(args);
    await this.wait('stalled');
    child.kill(signal);
    fs.rmSync(this.at('../stalled.flag'));
    return done;
  }

  calls(role = 'implement') {
    const lines = this.has('../calls.jsonl') ? this.read('../calls.jsonl').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line)).filter((call) => call.role === role);
  }
  asked = () => this.calls().map((call) => call.story);
  raise = (name) => this.write(`../${name}.flag`, '');
  wait = (name) => this.until(() => this.has(`../${name}.flag`));
  async until(holds) {
    for (const end = Date.now() + 40_000; !(await holds()); await sleep(20)) {
      if (Date.now() > end) throw new Error(`Gave up waiting for ${holds}`);
    }
  }

  landed = (branch = 'HEAD') =>
    this.lines(`git log --reverse --format='%(trailers:key=Ralph-Story,valueonly)' ${branch}`);
  subjects = () => this.lines('git log --reverse --format=%s main..');
  filesOf = (commit = 'HEAD') => this.lines(`git show --format= --name-only ${commit}`);
  changes = () => this.lines('git status --porcelain');

  /** The pids of what was started from this project and still runs. Only Linux can tell. */
  survivors() {
    const isOurs = (pid) => {
      try {
        return fs.readFileSync(`/proc/${pid}/environ`, 'latin1').includes(`SCRATCH=${this.dir}\0`);
      } catch {
        return false;
      }
    };
    return fs.existsSync('/proc') ? fs.readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && isOurs(pid)) : [];
  }

  remove() {
    for (const child of this.children) child.kill('SIGKILL');
    for (const pid of this.survivors()) {
      try {
        process.kill(Number(pid), 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    }
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
