import { describe, expect, test } from 'vitest';
import { story, workshop } from './support.js';

const CONFIG = '.ralph/config.yaml';
const CLAUDE = (loggedIn) =>
  `#!/bin/sh\ncase $1 in --version) echo 2.1.0 ;; *) echo '{"loggedIn":${loggedIn}}' ;; esac`;

test('config shows each value with its origin, and no secret', async () => {
  const shop = workshop({
    [CONFIG]: 'rules: [ours]\nmax_retries: 5',
    'go.mod': 'module shop',
    'prd.json': [story('A')],
  });
  const user = `${shop.env.HOME}/.config/ralph/config.yaml`;
  shop.write({
    [user]: 'rules: [mine]\ntimeout: 1h\nengines: { claude: { env: { KEY: s3cret } } }\nnotify: { ntfy: s3cret }',
    '../bin/claude': CLAUDE(true),
  });
  const { settings } = await shop.json('config');
  expect(Object.fromEntries(settings.map(({ key, value, from }) => [key, [value, ...from]]))).toMatchObject({
    max_retries: [5, CONFIG],
    timeout: ['1h', user],
    rules: [['mine', 'ours'], user, CONFIG],
    engine: ['claude', 'detected'],
    prd: ['prd.json', 'detected'],
    'commands.test': ['go test ./...', 'detected'],
    idle_timeout: ['20m', 'default'],
    'review.when': ['auto', 'default'],
    'sandbox.enabled': [false, 'default'],
    max_cost: [null, 'default'],
  });
  const { stdout } = await shop.ralph(['config']);
  expect(stdout).toMatch(/From .ralph\/config.yaml\n +max_retries +5\n/);
  expect(stdout + JSON.stringify(settings)).not.toContain('s3cret');
});

test('add-rule writes to the config that is in use, from any subfolder', async () => {
  const shop = workshop({ '.vaibhav/config.yaml': '# ours\nrules:\n  - old\n', 'src/a': '' });
  expect((await shop.ralph(['add-rule', 'use', 'pnpm'], { cwd: 'src' })).code).toBe(0);
  expect(shop.read('.vaibhav/config.yaml')).toBe('# ours\nrules:\n  - old\n  - use pnpm\n');
  expect(shop.exists(CONFIG)).toBe(false);
});

describe('doctor', () => {
  const problemsOf = ({ checks }) => checks.filter(({ status }) => status === 'problem');

  test('passes a project that is ready, without running its gates', async () => {
    const shop = workshop({ [CONFIG]: 'commands: { test: sh -c "echo > ran" }', 'prd.json': [story('A')] });
    shop.write({ '../bin/claude': CLAUDE(true) });
    const { code, stdout } = await shop.ralph(['doctor']);
    expect(code).toBe(0);
    expect(stdout).toContain('✓ engine: claude 2.1.0, logged in');
    expect(stdout).toMatch(/✓ git:.*✓ gates:.*✓ plan:.*! tmux:.*! sandbox:/s);
    expect(shop.exists('ran')).toBe(false);
  });

  test('names every problem, each with its remedy', async () => {
    const shop = workshop({
      [CONFIG]: 'sandbox: true\ncommands: { lint: ruff check, test: "if then" }',
      'prd.json': [story('A', { dependsOn: ['B'] }), story('B', { dependsOn: ['A'] })],
    });
    shop.write({ '../bin/claude': CLAUDE(false), '.git/MERGE_HEAD': shop.git('rev-parse', 'HEAD') });
    const problems = problemsOf(await shop.json('doctor'));
    expect(problems.map(({ subject }) => subject)).toEqual(['git', 'engine', 'gates', 'gates', 'plan', 'sandbox']);
    for (const { remedy } of problems) expect(remedy).toMatch(/\w/);
    expect((await shop.ralph(['doctor'])).code).toBe(1);
  });

  test('goes on past a broken config and a missing engine', async () => {
    const shop = workshop({ [CONFIG]: 'timeuot: 1h', 'prd.json': '{' });
    expect(problemsOf(await shop.json('doctor')).map(({ subject }) => subject)).toEqual(['config', 'engine', 'plan']);
  });
});
