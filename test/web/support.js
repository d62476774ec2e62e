// Several projects that share a home, and `ralph serve`.
import fs from 'node:fs';
import path from 'node:path';
import { Scratch } from '../support/scratch.js';

/** Neither tmux nor a real agent is among them. */
const PROGRAMS = ['node', 'git', 'sh', 'env', 'grep', 'cat', 'sleep', 'mkfifo'];

/** Plays the next of the turns that the test has for its story. */
async function implement(a) {
  const acts = {
    say: (text) => a.speak(text),
    read: (file_path) => a.use('Read', { file_path }),
    bash: (command) => a.use('Bash', { command }),
    write(files) {
      for (const [file_path, text] of Object.entries(files)) {
        a.write(file_path, text);
        a.use('Write', { file_path });
      }
    },
    until: a.wait,
    limit: a.limit,
    end: (text) => a.end(text, { total_cost_usd: 0.42 }),
  };
  const steps = a.data[a.story]?.[a.attempt - 1] ?? [];
  for (const [act, argument] of steps.flatMap(Object.entries)) {
    await acts[act](argument);
    if (act === 'limit' || act === 'end') return;
  }
  if (!steps.some((step) => step.write)) acts.write({ [`src/${a.story}.txt`]: `work on ${a.story}\n` });
  acts.end('It is in place.\n<promise>DONE</promise>');
}

const review = (a) => a.end('The change does what the story asks.\n<verdict>PASS</verdict>', { total_cost_usd: 0.42 });

function planOf(name, stories) {
  const userStories = stories.map((story, index) => ({
    id: `US-00${index + 1}`,
    ...(typeof story === 'string' ? { title: story } : story),
    passes: false,
  }));
  return { project: name, branchName: `ralph/${name}`, userStories };
}

export class Machine {
  #user = new Scratch({}, { empty: true, root: 'home', programs: PROGRAMS, env: { GIT_CONFIG_NOSYSTEM: '1' } });
  home = this.#user.root;

  /** `output` is what it has printed so far. `exited` gives that and the exit code. */
  ralph(args, cwd) {
    const { child, seen, done } = this.#user.start(args, { cwd });
    return {
      child,
      get output() {
        return seen.out;
      },
      exited: done.then(({ code, out }) => ({ code, output: out })),
    };
  }

  /** `script` lists the agent's turns by story id. Without one, it does the story at once. */
  project(name, { stories, script = {}, config = {}, files = {}, registered = true }) {
    // Inside the home, and run with the user's environment, so it is removed with the machine.
    const p = new Scratch({}, { empty: true, dir: fs.mkdtempSync(path.join(this.home, 'p-')), root: name });
    const commands = { test: '! grep -r BUG src && echo all tests passed' };
    p.script(implement, review).give(script);
    p.commit({
      'prd.json': planOf(name, stories),
      '.ralph/config.yaml': { engine: 'claude', engines: { claude: { command: p.claude } }, commands, ...config },
      'src/index.txt': 'start\n',
      ...files,
    });
    if (registered) this.register(name, p.root);
    return {
      root: p.root,
      git: p.git,
      write: p.writeAll,
      plan: () => JSON.parse(p.read('prd.json')).userStories,
      run: (...flags) => this.ralph(['run', ...flags], p.root),
      /** Lets an agent past its `until`. */
      cue: p.raise,
      prompt: (story, turn = 1) => p.calls().filter((call) => call.story === story)[turn - 1].prompt,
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

  close = () => this.#user.remove();
}
