// The sandbox as users meet it: `ralph run --sandbox`, with an agent, a gate and a commit hook that each try the doors.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeWorld, USERS } from './support.js';

const soon = { timeout: 60_000 };

const ALLOWED = {
  'write the workspace': 'touch scratch && rm scratch',
  'write a temporary folder': 'touch "/tmp/$(basename "$WORLD")"',
  'write a package cache': 'touch ~/.npm/entry ~/.cache/entry',
  'write a listed path': 'touch ~/listed/entry',
  'read the rest of HOME': 'grep mine ~/.bashrc',
  'see other variables': 'test "$KEPT"',
};
const REFUSED = {
  'write the rest of HOME': 'echo theirs >> ~/.bashrc',
  'add a hook': 'touch "$WORLD/home/my project/.git/hooks/post-merge"',
  'change the git config': 'git config --local test.key value',
  'write the state': 'touch "$WORLD/home/my project/.git/ralph/stray"',
  'read an SSH key': 'cat ~/.ssh/id',
  'read cloud credentials': 'cat ~/.aws/credentials',
  'read a hidden path': 'cat ~/diary/today',
  'read the settings of Ralph': 'cat ~/.config/ralph/config.yaml',
  'see a secret variable': 'test "$SSH_AUTH_SOCK$AWS_SECRET_ACCESS_KEY$RALPH_TOKEN"',
  'find the socket of the SSH agent': 'test -S "$WORLD/agent.sock"',
};

/** Notes what its caller, $1, could do. */
const PROBE = Object.entries({ ...ALLOWED, ...REFUSED })
  .map(([deed, command]) => `if (${command}) >/dev/null 2>&1; then echo "${deed}" >> ~/listed/"$1"; fi`)
  .join('\n');
const FINISH = `echo work > feature; echo '<promise>DONE</promise>'`;

function prepare(user, { agent = `probe agent; ${FINISH}`, sandbox } = {}) {
  const world = makeWorld(user);
  // An ordinary user may not be able to reach this checkout.
  for (const part of ['dist', 'prompts', 'package.json']) {
    fs.cpSync(path.join(import.meta.dirname, '../../..', part), path.join(world.dir, 'ralph', part), {
      recursive: true,
    });
  }
  const config = {
    engine_command: 'agent',
    commands: { test: 'probe gate' },
    sandbox: { writable: ['~/listed'], hidden: ['~/diary'], ...sandbox },
  };
  const env = { PROBE, AGENT: agent, CONFIG: JSON.stringify(config) };
  world.sh(
    `script() { printf '#!/bin/sh\\n%s\\n' "$2" > "$1" && chmod +x "$1"; }
    mkdir -p .ralph ~/.ssh ~/.aws ~/diary ~/listed ~/.config/ralph
    for file in .bashrc .ssh/id .aws/credentials diary/today; do echo mine > ~/$file; done
    echo 'max_retries: 1' > ~/.config/ralph/config.yaml
    echo "$CONFIG" > .ralph/config.yaml
    echo '{ "userStories": [{ "id": "US-001", "title": "Add the feature", "passes": false }] }' > prd.json
    git add . && git commit -qm plan
    script "$WORLD/bin/probe" "$PROBE"; script "$WORLD/bin/agent" "$AGENT"; script .git/hooks/pre-commit 'probe hook'`,
    { env },
  );
  const deeds = (who) => [...new Set(world.sh(`cat ~/listed/${who}`).split('\n'))];
  return { ...world, deeds, ralph: (...args) => [process.execPath, [`${world.dir}/ralph/dist/ralph.js`, ...args]] };
}

async function secrets(world) {
  const socket = `${world.dir}/agent.sock`;
  world.start('ssh-agent', ['-D', '-a', socket]);
  await expect.poll(() => world.has(socket), soon).toBe(true);
  return { SSH_AUTH_SOCK: socket, AWS_SECRET_ACCESS_KEY: 'hush', RALPH_TOKEN: 'hush', KEPT: 'yes' };
}

describe.each(USERS)('as $name', (user) => {
  test.each([
    ['--sandbox', ['--sandbox'], {}],
    ['the setting, in a worktree', ['--worktree'], { enabled: true }],
  ])(
    'with %s a story lands, and the agent, the gate and the hook can do only what is allowed',
    async (_, flags, sandbox) => {
      const world = prepare(user, { sandbox });
      const { code, out } = world.run(...world.ralph('run', ...flags), { env: await secrets(world) });
      expect(code, out).toBe(0);
      for (const who of ['agent', 'gate', 'hook']) expect(world.deeds(who), who).toEqual(Object.keys(ALLOWED));
      expect(world.sh('git log --branches --format=%s -- feature')).toBe('feat: [US-001] - Add the feature');
      expect(world.has(`/tmp/${path.basename(world.dir)}`)).toBe(false);
    },
  );

  test('everything inside dies with the runner, even on kill -9', async () => {
    const world = prepare(user, { agent: 'setsid sleep 600 & touch ~/listed/waiting; sleep 600' });
    const runner = world.start(...world.ralph('run', '--sandbox'));
    await expect.poll(() => world.has('../listed/waiting'), soon).toBe(true);
    runner.kill('SIGKILL');
    await expect.poll(world.processes, soon).toEqual([]);
  });

  test('without a working bubblewrap it exits 2 with the remedy, and nothing runs', () => {
    const world = prepare(user);
    world.sh(`for tool in git sh; do ln -s "$(command -v $tool)" "$WORLD/bin"; done`);
    const missing = world.run(...world.ralph('run', '--sandbox'), { env: { PATH: `${world.dir}/bin` } });
    expect(missing).toMatchObject({ code: 2, out: expect.stringContaining('apt install bubblewrap') });

    const refusal = '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n';
    fs.writeFileSync(`${world.dir}/bin/bwrap`, refusal, { mode: 0o755 });
    const forbidden = world.run(...world.ralph('run', '--sandbox'));
    expect(forbidden).toMatchObject({ code: 2, out: expect.stringContaining('Allow user namespaces') });
    expect(world.sh('ls ~/listed; git status --porcelain; git branch --format="%(refname:short)"')).toBe('main');
  });
});

test('without a sandbox the same script can do everything, so its refusals above are the sandbox’s', async () => {
  const world = prepare(USERS[1]);
  world.sh('mkdir ~/.npm ~/.cache .git/ralph; probe user; rm "/tmp/$(basename "$WORLD")"', {
    env: await secrets(world),
  });
  expect(world.deeds('user')).toEqual(Object.keys({ ...ALLOWED, ...REFUSED }));
});
