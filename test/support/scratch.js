// A real project in a temporary folder, with a HOME of its own and a scripted `claude` on its PATH.
// Every test that needs a project gets it from here, mostly through project.js.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GIT_CONFIG, tempDir, writeFile, writeFiles } from './basics.js';
import { resultOf, startRalph } from './ralph.js';

/** TEST_GIT names another git to test with. */
function systemPath(dir, git = process.env.TEST_GIT) {
  if (!git) return [path.dirname(process.execPath), '/usr/bin', '/bin'].join(':');
  // The programs beside it stay out.
  fs.mkdirSync(path.join(dir, 'other-git'), { recursive: true });
  fs.rmSync(path.join(dir, 'other-git/git'), { force: true });
  fs.symlinkSync(git, path.join(dir, 'other-git/git'));
  return `${dir}/other-git:${systemPath(dir, '')}`;
}

// For the tests that call Ralph's modules directly.
if (process.env.TEST_GIT) process.env.PATH = `${path.dirname(process.env.TEST_GIT)}:${process.env.PATH}`;

/** Git's own variables for the kind of repository that it makes. */
const FORMATS = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith('GIT_DEFAULT_')));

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
  #systemPath;

  /**
   * A null in `files` leaves that file out. The options:
   * - `git: false`: the files, but no repository.
   * - `empty: true`: neither. `commit()` makes both.
   * - `dir`: the folder that holds it all, and goes with it. HOME is `home` in there.
   * - `root`: the project's folder, from `dir`.
   * - `programs`: all that is on the PATH. The scripted agent then is not.
   * - `env`: more variables.
   * - `gitProgram`: another git than the system's.
   */
  constructor(
    files = {},
    { git = true, empty = false, dir = tempDir(), root = 'my shop', programs, env, gitProgram } = {},
  ) {
    this.dir = dir;
    this.root = path.join(dir, root);
    this.children = [];
    const [bin, HOME] = [path.join(dir, 'bin'), path.join(dir, 'home')];
    for (const folder of [this.root, bin]) fs.mkdirSync(folder, { recursive: true });
    writeFile(path.join(HOME, '.gitconfig'), GIT_CONFIG);
    this.#systemPath = systemPath(dir, gitProgram);
    const PATH = programs ? bin : `${bin}:${this.#systemPath}`;
    this.env = { PATH, HOME, LANG: 'C.UTF-8', SCRATCH: dir, ...FORMATS, ...env };
    for (const program of programs ?? []) this.link(program);

    /** The scripted agent, as Claude Code and as an `engine_command` that prints plain text. */
    this.claude = this.#installAgent(programs ? 'claude' : 'bin/claude', 'stream');
    this.engineCommand = this.#installAgent('engine-command', 'text');
    this.script();
    if (empty) return;

    const all = {
      'prd.json': plan(2),
      'check.sh': CHECK,
      '.ralph/config.yaml': CONFIG,
      'notes.txt': 'one\n',
      ...files,
    };
    for (const [file, text] of Object.entries(all)) if (text !== null) this.write(file, text);
    if (git) this.commit();
  }

  #own = (file) => path.join(this.dir, file);

  #installAgent(file, format) {
    const agent = path.join(import.meta.dirname, 'agent.js');
    writeFile(
      this.#own(file),
      `#!/bin/sh\nexec '${process.execPath}' '${agent}' '${this.dir}' ${format} "$@"\n`,
      0o755,
    );
    return this.#own(file);
  }

  /** The functions run in the agent's process, so they can use nothing but their argument. */
  script(implement = (a) => a.finish(), review = (a) => a.verdict('PASS'), planner = undefined, answer = undefined) {
    const roles = Object.entries({ implement, review, plan: planner, answer });
    writeFile(this.#own('scripts.mjs'), roles.map(([role, act]) => `export const ${role} = ${act};\n`).join(''));
    return this;
  }

  /** What the scripts find in `a.data`. */
  give(data) {
    writeFile(this.#own('data.json'), JSON.stringify(data));
    return this;
  }

  /** Puts a program of this machine's on the PATH. */
  link = (program) => {
    const folders = [path.dirname(process.execPath), ...process.env.PATH.split(':')];
    const found = folders.map((folder) => path.join(folder, program)).find((file) => fs.existsSync(file));
    if (!found) throw new Error(`This test needs ${program} on the PATH.`);
    fs.symlinkSync(found, this.#own(`bin/${program}`));
  };

  /** Writes the files and commits everything, in a new repository if there is none. */
  commit = (files = {}, subject = 'first') => {
    this.writeAll(files);
    const script = '{ test -e .git || git init -qb main; } && git add -A && git commit -q --allow-empty -m "$0"';
    this.#exec('sh', ['-c', script, subject]);
    return this;
  };

  /** For the test's own work, whatever `programs` leaves to Ralph. */
  #exec(command, args) {
    const env = { ...this.env, PATH: this.#systemPath };
    return execFileSync(command, args, { cwd: this.root, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  at = (file) => path.resolve(this.root, file);
  read = (file) => fs.readFileSync(this.at(file), 'utf8');
  has = (file) => fs.existsSync(this.at(file));
  write = (file, text, mode) => writeFile(this.at(file), text, mode);
  /** What is not text is written as JSON, and a script is made executable. */
  writeAll = (files) => writeFiles(this.root, files);
  git = (...args) => this.#exec('git', args);
  hook = (name, body) => this.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
  sh = (command) =>
    execFileSync('sh', ['-c', command], { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  lines = (command) => this.sh(command).split('\n').filter(Boolean);

  #start(args, { cwd = '.', env, ...options } = {}) {
    const started = startRalph(args, { ...options, cwd: this.at(cwd), env: { ...this.env, ...env } });
    this.children.push(started.child);
    return started;
  }

  start(args, options) {
    const { child, seen, ended } = this.#start(args, options);
    return { child, seen, done: ended.then((code) => ({ code, stdout: seen.stdout, out: seen.out })) };
  }
  /** For a test that tells stdout from stderr, or has `input`. See `resultOf`. */
  command = (args, options) => resultOf(this.#start(args, { input: '', ...options }));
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
    this.lower('stalled');
    return done;
  }

  calls(role = 'implement') {
    const file = this.#own('calls.jsonl');
    const lines = this.has(file) ? this.read(file).split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line)).filter((call) => call.role === role);
  }
  asked = () => this.calls().map((call) => call.story);
  forgetCalls = () => fs.rmSync(this.#own('calls.jsonl'), { force: true });
  raise = (name) => this.write(this.#own(`${name}.flag`), '');
  lower = (name) => fs.rmSync(this.#own(`${name}.flag`));
  wait = (name) => this.until(() => this.has(this.#own(`${name}.flag`)));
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
    // One may start another before the signal reaches it.
    for (let round = 0, left = this.survivors(); left.length > 0 && round < 20; round++, left = this.survivors()) {
      for (const pid of left) {
        try {
          process.kill(Number(pid), 'SIGKILL');
        } catch {
          // It has just ended by itself.
        }
      }
    }
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
