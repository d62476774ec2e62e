import { expect, test } from 'vitest';
import { forAnyGames, makeDirty, uncommitted, workOf } from '../git/support.js';
import { leftovers, shop } from './support.js';

async function survives(games) {
  const p = shop(3, `[ $S = S1 ] || { together S2 S3; landed S1; ${games}; }`, { 'long.txt': 'a\nb\nc\n' });
  makeDirty(p);
  // Who has cleared a shared stash cannot be told.
  p.sh('git stash clear');
  const [before, main] = [uncommitted(p), p.sh('git rev-parse main')];
  await p.exits(0, 'run', '--worktree', '--parallel', '3');
  const commits = p.lines('git rev-list main..ralph/shop');
  expect(commits.map((commit) => workOf(p, commit)).sort()).toEqual([['src/S1.txt'], ['src/S2.txt'], ['src/S3.txt']]);
  p.sh('git stash clear');
  expect([uncommitted(p), p.sh('git rev-parse main'), leftovers(p)]).toEqual([before, main, []]);
}

test('whatever two agents do with git at once, each story lands alone', () => forAnyGames(4, survives), 900_000);
