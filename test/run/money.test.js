import { describe, expect, test } from 'vitest';
import { CONFIG, project } from '../support/project.js';
import { oneStory } from './support.js';

const config = (more) => ({ '.ralph/config.yaml': CONFIG + more });

test.each([
  ['', ['--max-cost', '5', '--engine-command', 'true']],
  ['max_cost: 5\nfallback: codex\n', []],
  ['review:\n  engine: gemini\n', ['--max-cost', '5']],
  ['last_attempt: amp\n', ['--max-cost', '5']],
])('a budget that cannot hold is refused: %j %j', async (more, flags) => {
  const p = project(config(more));
  expect(await p.exits(2, 'run', ...flags)).toMatch(/--max-cost cannot hold.*--max-time/s);
  expect(p.calls()).toEqual([]);
});

test('a run with a budget stops after a call that reported no cost', async () => {
  const p = project().script((a) => a.work() ?? a.end('<promise>DONE</promise>', { total_cost_usd: undefined }));
  expect(await p.exits(1, 'run', '--max-cost', '5')).toContain('claude reported no cost');
  expect(p.landed()).toEqual(['S1']);
});

describe('a key in the environment', () => {
  const LOGIN = '{"claudeAiOauth":{"accessToken":"dummy"}}';
  const TOKEN = { CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token' };
  function withKey(env, more = '') {
    const p = oneStory({ ...config(more), 'check.sh': 'test -n "$ANTHROPIC_API_KEY"\n' });
    Object.assign(p.env, { ANTHROPIC_API_KEY: 'dummy-key', ...env });
    return p;
  }
  const keysOf = (p) => [...p.calls(), ...p.calls('review')].map(({ env }) => env.ANTHROPIC_API_KEY);

  test.each([
    ['a token', (p) => Object.assign(p.env, TOKEN)],
    ['a file', (p) => p.write(`${p.env.HOME}/.claude/.credentials.json`, LOGIN)],
    [
      'a moved file',
      (p) => {
        p.env.CLAUDE_CONFIG_DIR = `${p.dir}/moved`;
        p.write(`${p.dir}/moved/.credentials.json`, LOGIN);
      },
    ],
    [
      'the keychain',
      (p) => {
        const status = `[ "$1$ANTHROPIC_API_KEY" = auth ] && exec echo '{"loggedIn":true,"authMethod":"claude.ai"}'`;
        p.write(p.claude, p.read(p.claude).replace('\n', `\n${status}\n`), 0o755);
      },
    ],
  ])('goes to the gates, and to no agent, where %s has a subscription', async (_, logIn) => {
    const p = withKey();
    logIn(p);
    expect(await p.exits(0, 'run', '--review', 'always')).toContain('paid for by your subscription');
    expect(keysOf(p)).toEqual([undefined, undefined]);
  });

  test.each([
    ['from the environment', {}, ''],
    ['which the config passes', TOKEN, 'engines:\n  claude:\n    env: { ANTHROPIC_API_KEY: $ANTHROPIC_API_KEY }\n'],
    ['that ANTHROPIC_BASE_URL names', { ...TOKEN, ANTHROPIC_BASE_URL: 'https://gateway.invalid' }, ''],
  ])('pays, and that is said: %s', async (words, env, more) => {
    const p = withKey(env, more);
    expect(await p.exits(0, 'run')).toContain(words);
    expect(keysOf(p)).toEqual(['dummy-key']);
    expect((await p.ralph('doctor', '--json')).stdout).toContain(words);
  });
});
