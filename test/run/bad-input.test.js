import { expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';

async function expectRefusal(p, args, message) {
  const state = () => [p.changes(), p.sh('git for-each-ref'), p.calls()];
  const before = state();
  const out = await p.exits(2, ...args);
  expect(out).toMatch(message);
  expect(out).not.toMatch(/^\s+at .*:\d+/m);
  expect(state()).toEqual(before);
}

test.each([
  ['run --max-iteration 3', /--max-iterations/],
  ['run --timeout soon', /90s, 15m or 2h/],
  ['run prd.json', /ralph run --prd prd\.json/],
  ['run s2', /S2 is a story of prd\.json/],
  ['run status', /ralph status/],
  ['run resume', /ralph run --resume/],
  ['run --prd missing.json', /missing\.json/],
  ['run --prompt-file missing.md', /no prompt file missing\.md/],
  ['run --progress prd.json', /cannot be the progress file/],
  ['run --branch a..b', /a\.\.b/],
  ['loop', /no prompt/],
  ['loop --resume', /no run to resume/],
  ['loop go --prd prd.json --completion-promise X', /does not go with it/],
  ['audit nowhere..HEAD', /main\.\.HEAD/],
  ['story reject S1 why', /S1 is not done/],
])('ralph %s', (command, message) => expectRefusal(project(), command.split(' '), message));

test.each([
  ['a broken plan', { 'prd.json': '{\n  "userStories": [\n    { "id": ' }, /prd\.json\D+3/],
  ['an empty plan', { 'prd.json': plan([]) }, /prd\.json has no stories/],
  [
    'a cycle',
    { 'prd.json': plan([story(1, { dependsOn: ['S2'] }), story(2, { dependsOn: ['S1'] })]) },
    /S1 -> S2 -> S1/,
  ],
  [
    'a broken config',
    { '.ralph/config.yaml': 'engine: claude\nmax_retries: many\n' },
    /config\.yaml\D+2.*max_retries/s,
  ],
])('%s', (_, files, message) => expectRefusal(project(files), ['run'], message));

test.each([
  ['a detached HEAD', 'git switch -q --detach', /git switch/],
  ['a merge in progress', 'git rev-parse HEAD > .git/MERGE_HEAD', /merge/],
  ['no git identity', 'rm ~/.gitconfig; git config user.useConfigOnly true', /user\.email/],
])('%s', (_, command, message) => {
  const p = project();
  p.sh(command);
  return expectRefusal(p, ['run'], message);
});
