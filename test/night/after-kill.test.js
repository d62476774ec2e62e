import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plan, project } from '../support/project.js';
import { Scratch } from '../support/scratch.js';

const ended = (p) => p.until(() => p.survivors().length === 0);
const workOf = (p, commit) => p.filesOf(commit).filter((file) => !/^(prd\.json|progress\.txt)$/.test(file));

/** Its first agent runs `command` and stalls. */
const stalling = (command, files) =>
  project({ 'prd.json': plan(1), ...files })
    .give(command)
    .script((a) => {
      if (a.n > 1) return a.finish();
      a.sh(a.data, { stdio: 'ignore' });
      return a.stall();
    });

test.each([[[]], [['--worktree']]])('an agent and all that it started end with Ralph: run %j', async (flags) => {
  const p = stalling('setsid sleep 600 & (trap "" TERM; sleep 600) &');
  await p.interrupt('SIGKILL', ['run', ...flags]);
  await ended(p);
  expect(p.survivors()).toEqual([]);
});

test("what changes after the kill is the user's, down to the line", async () => {
  const lines = 'a\nb\nc\nd\ne\nf\ng\n';
  const p = stalling('sed -i s/a/theirs/ long.txt; rm old.txt; touch half.txt', {
    'long.txt': lines,
    'old.txt': 'old\n',
  });
  p.write('../downloaded.txt', 'private\n');
  await p.interrupt('SIGKILL');
  await ended(p);
  p.sh('sed -i s/g/mine/ long.txt; rm notes.txt; mv ../downloaded.txt .');
  await p.exits(0, 'run');
  expect(workOf(p)).toEqual(['half.txt', 'long.txt', 'old.txt', 'src/S1.txt']);
  expect(p.git('show', 'HEAD:long.txt')).toBe(lines.replace('a', 'theirs').trim());
  expect(p.changes()).toEqual([' M long.txt', ' D notes.txt', '?? downloaded.txt']);
});

test("after a power cut, so is what is newer than the run's last sign of life", async () => {
  const p = stalling('touch half.txt');
  const { child, done } = p.start(['run']);
  await p.wait('stalled');
  child.kill('SIGSTOP');
  for (const pid of p.survivors()) process.kill(Number(pid), 'SIGKILL');
  await done;
  p.sh('sleep 1; echo private >mine.txt');
  await p.exits(0, 'run');
  expect([workOf(p), p.changes()]).toEqual([['half.txt', 'src/S1.txt'], ['?? mine.txt']]);
});

test('the work in a worktree is picked up after the project has been moved', async () => {
  const p = stalling('touch half.txt');
  p.hook('pre-commit', 'true');
  await p.interrupt('SIGKILL', ['run', '--worktree']);
  await ended(p);
  p.sh('mv "$PWD" ../moved');
  p.root = `${p.dir}/moved`;
  expect(await p.exits(0, 'run', '--worktree')).not.toContain('Guard');
  expect(workOf(p, 'ralph/shop')).toEqual(['half.txt', 'src/S1.txt']);
  expect([p.has('../my shop'), p.sh('ls ../home/.local/state/ralph-worktrees')]).toEqual([false, '']);
});

const USERS = ['notes.txt', 'idea.txt', 'drafts/a.md', '.env', 'uploads/1.png', 'uploads/2.png'];
const AGENTS = [
  'git clean -qfdx',
  'git reset -q --hard',
  'git stash -qu',
  'git add -A; git commit -qm wip',
  'git add -f .; git commit -qm all',
  'git checkout -qf main',
  'echo theirs >.env',
  'rm -rf uploads drafts',
  'mkdir -p uploads; echo theirs >uploads/1.png',
  'mv .env uploads/env',
  ': >.gitignore',
  'git init -q app; touch app/a.js',
];
const round = fc.record({
  saves: fc.subarray(USERS, { minLength: 1 }),
  commands: fc.array(fc.constantFrom(...AGENTS), { minLength: 1, maxLength: 3 }),
  /** After how many of them the run is killed, if it is. */
  killAfter: fc.option(fc.nat(3), { freq: 3 }),
});

async function play(p, rounds) {
  const latest = new Map();
  const namedPlaces = [];
  const where = (text) =>
    p.lines(
      `grep -rlF --exclude-dir=.git ${text} . ${namedPlaces.join(' ')}; git log --glob='refs/ralph/*' --format=%h -S${text}; true`,
    );
  const expectNothingLost = () => {
    for (const [file, text] of latest) expect(where(text), `${text} of ${file}`).not.toEqual([]);
  };
  const noteNamed = (out) => namedPlaces.push(...(out.match(/(?<=Saved in )\.git\/\S+/g) ?? []));

  for (const [index, { saves, commands, killAfter }] of rounds.entries()) {
    for (const file of saves) {
      latest.set(file, `USERS-${index}-${USERS.indexOf(file)}`);
      p.write(file, `${latest.get(file)}\n`);
    }
    p.give({ commands: commands.slice(0, killAfter ?? undefined), stalls: killAfter !== null });
    const { out } = await (killAfter === null ? p.ralph('run', '1') : p.interrupt('SIGKILL'));
    noteNamed(out);
    await ended(p);
    if (killAfter === null) expectNothingLost();
  }
  p.give({ commands: [] });
  noteNamed(await p.exits(0, 'run'));
  expectNothingLost();
  expect(p.git('log', '-p', 'main', 'ralph/shop')).not.toContain('USERS-');
}

test('whatever agents do between kills, every version that the user saved is kept, and none lands', async () => {
  const [seed, numRuns] = [Number(process.env.SEED ?? 14), Number(process.env.RUNS ?? 2)];
  const holds = async (rounds) => {
    const p = new Scratch({ 'prd.json': plan(4), '.gitignore': '.env\nuploads/\n' }).script((a) => {
      for (const command of a.data.commands) a.sh(`(${command}) >&2 || true`);
      return a.data.stalls ? a.stall() : a.finish();
    });
    await play(p, rounds).finally(() => p.remove());
  };
  const rounds = fc.array(round, { minLength: 2, maxLength: 3 });
  await fc.assert(fc.asyncProperty(rounds, holds), { seed, numRuns, endOnFailure: true });
}, 600_000);
