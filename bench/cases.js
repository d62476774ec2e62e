import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { root as repository } from '../scripts/root.js';
import { evidenceCases } from './evidence.js';
import { createProject, medians, RALPH, rewind, scratch, sh, time, timeRalph } from './project.js';

const ms = (value) => `${value.toFixed(value < 10 ? 1 : 0)} ms`;
const ratio = (ours, theirs, bar) => ({
  value: ours / theirs,
  bar,
  unit: 'x',
  detail: `${ms(ours)} against ${ms(theirs)}`,
});

/** Each of these is the time for one story, start-up included. */
function ralphLoop(root, stories) {
  rewind(root);
  return timeRalph(root, 'run') / stories;
}

function shellLoop(root, stories) {
  rewind(root);
  const loop = `git checkout -qb ralph/bench
    for n in $(seq ${stories}); do
      echo prompt | RALPH_STORY_ID=S$n sh agent.sh && sh gate.sh && git add -A && git commit -qm "S$n" || exit 1
    done`;
  return time(root, 'sh', ['-c', loop]) / stories;
}

function againstShell({ stories, files, bar }) {
  const root = createProject({ stories, files });
  const [ours, theirs] = medians(
    files ? 3 : 5,
    () => ralphLoop(root, stories),
    () => shellLoop(root, stories),
  );
  return ratio(ours, theirs, bar);
}

/** How long a run takes to its first agent, and then from one agent to the next. */
function agentStarts(root) {
  const began = Date.now();
  const lines = sh(root, `'${process.execPath}' '${RALPH}' run --json`).trim().split('\n');
  const starts = lines
    .map((line) => JSON.parse(line))
    .flatMap(({ type, at, ms }) => (type === 'agent-ended' ? at - ms : []));
  return { first: starts[0] - began, perStory: (starts.at(-1) - starts[0]) / (starts.length - 1) };
}

function afterIterations(count) {
  const root = createProject({ stories: 14 });
  timeRalph(root, 'loop', 'Go on', '--engine-command', 'echo working', '--max-iterations', String(count));
  return root;
}

const FLOODS = {
  lines: 'yes "a line of output from a talkative agent" | head -c 300000000',
  'one line': 'head -c 300000000 /dev/zero | tr "\\0" x',
};

function peakMegabytes(flood) {
  const root = createProject({
    stories: 1,
    agent: `${flood}; echo; echo done > out.txt; echo "<promise>DONE</promise>"`,
  });
  const file = path.join(scratch, 'peak');
  const probe = `import fs from 'node:fs'; process.on('exit', () => fs.writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)));`;
  time(root, process.execPath, ['--import', `data:text/javascript,${encodeURIComponent(probe)}`, RALPH, 'run']);
  return Number(fs.readFileSync(file, 'utf8')) / 1024;
}

/** 16 independent stories. The limit is what their agents and gates take, with the opening round of gates. */
function queueCase({ agent: seconds, slots, bar, redEvery }) {
  const isRed = `[ $RALPH_ATTEMPT = 1 ] && [ $((\${RALPH_STORY_ID#S} % ${redEvery})) = 4 ]`;
  const text = redEvery ? `$(${isRed} && echo broken || echo done)` : 'done';
  const agent = `sleep ${seconds}; echo ${text} > "out-$RALPH_STORY_ID.txt"; echo "<promise>DONE</promise>"\n`;
  const reds = redEvery ? `, one in ${redEvery} red at first` : '';
  return {
    what: `16 independent stories${reds} (agent ${seconds} s, gate 2 s, \`--parallel ${slots}\`), against their limit`,
    measure() {
      const root = createProject({ stories: 16, agent, gate: 'sleep 2; ! grep -qs broken out-*\n' });
      const attempts = 16 + (redEvery ? 16 / redEvery : 0);
      const limit = 2000 + Math.ceil(attempts / slots) * (seconds + 2) * 1000;
      return ratio(timeRalph(root, 'run', '--parallel', String(slots)), limit, bar);
    },
  };
}

export const cases = {
  story: {
    what: 'Time per story, 40 stories, against a shell loop',
    measure: () => againstShell({ stories: 40, bar: 12 }),
  },
  long: {
    what: 'Time per story at 400 stories, against 40',
    measure() {
      const [long, short] = [400, 40].map((stories) => createProject({ stories }));
      return ratio(
        ...medians(
          3,
          () => ralphLoop(long, 400),
          () => ralphLoop(short, 40),
        ),
        1.5,
      );
    },
  },
  large: {
    what: 'Time per story among 50,000 files, 10 stories, against a shell loop',
    measure: () => againstShell({ stories: 10, files: 50_000, bar: 3 }),
  },
  backup: {
    what: 'Added time per story by 5,000 ignored files of 500 MB in all',
    measure() {
      const [bare, full] = [0, 1].map(() => createProject({ stories: 11 }));
      sh(
        full,
        'echo uploads >.git/info/exclude; mkdir uploads; head -c 500000000 /dev/urandom | split -a 3 -b 100000 - uploads/',
      );
      const [without, withFiles] = [bare, full].map(agentStarts);
      const value = (withFiles.perStory - without.perStory) / 1000;
      return { value, bar: 1, unit: ' s', detail: `after ${ms(withFiles.first - without.first)} once, at the start` };
    },
  },
  ...evidenceCases,
  status: {
    what: '`ralph status` on 14 stories, against `node -e 0`',
    measure() {
      const root = createProject({ stories: 14 });
      const bare = () => time(root, process.execPath, ['-e', '0']);
      // Before a first run it has to read the config to find the plan, so that is measured too.
      const before = medians(21, () => timeRalph(root, 'status'), bare);
      timeRalph(root, 'run');
      const after = medians(21, () => timeRalph(root, 'status'), bare);
      return [ratio(...before, 5), ratio(...after, 5)].sort((a, b) => b.value - a.value)[0];
    },
  },
  history: {
    what: '`ralph status` after 2,000 iterations, against 20',
    measure() {
      const [long, short] = [2000, 20].map(afterIterations);
      return ratio(
        ...medians(
          21,
          () => timeRalph(long, 'status'),
          () => timeRalph(short, 'status'),
        ),
        2,
      );
    },
  },
  parallel: {
    what: '16 stories in four chains (agent 4 s, gate 0.5 s, `--parallel 4`), against the critical path',
    measure() {
      const agent = 'sleep 4; echo done > "out-$RALPH_STORY_ID.txt"; echo "<promise>DONE</promise>"\n';
      const root = createProject({ stories: 16, chains: 4, agent, gate: 'sleep 0.5\n' });
      return ratio(timeRalph(root, 'run', '--parallel', '4'), 4 * 4500, 1.3);
    },
  },
  queue: queueCase({ agent: 2, slots: 4, bar: 1.35 }),
  wide: queueCase({ agent: 4, slots: 8, bar: 1.35 }),
  red: queueCase({ agent: 2, slots: 4, bar: 2, redEvery: 8 }),
  memory: {
    what: 'Peak memory while an agent prints 300 MB',
    measure() {
      const peaks = Object.entries(FLOODS).map(([name, flood]) => [name, peakMegabytes(flood)]);
      const detail = peaks.map(([name, peak]) => `${peak.toFixed(0)} MB as ${name}`).join(', ');
      return { value: Math.max(...peaks.map(([, peak]) => peak)), bar: 200, unit: ' MB', detail };
    },
  },
  size: {
    what: 'Installed size',
    measure() {
      const dir = fs.mkdtempSync(path.join(scratch, 'install-'));
      const npm = (...args) => execFileSync('npm', [...args, '--silent'], { cwd: dir, encoding: 'utf8' });
      const tarball = npm('pack', repository).trim().split('\n').at(-1);
      npm('install', '--global', '--prefix', path.join(dir, 'prefix'), path.join(dir, tarball));
      return { value: Number.parseInt(sh(dir, 'du -sk prefix'), 10) / 1024, bar: 35, unit: ' MB', detail: 'on disk' };
    },
  },
};
