import { expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../../remote/home.js';
import { PATIENT, writeFile } from '../../support/basics.js';
import { privateTmux, startDesktop } from './support.js';

test('in a tmux server that is already running, the run has the caller’s environment and a session of its own', async () => {
  const tmux = privateTmux({ API_KEY: 'stale', ONLY_IN_SERVER: 'yes', NODE_OPTIONS: '--require /gone.js' });
  tmux('new-session', '-d', '-s', 'ralph-shop', 'cat');
  tmux('set-option', '-g', 'remain-on-exit', 'on');
  const user = makeHome({ variables: { ...tmux.variables, API_KEY: 'fresh; $(id)' } });
  const umask = process.umask(0o027);
  onTestFinished(() => process.umask(umask));
  user.hold();

  expect((await user.ralph(['run', '--detach'])).stdout).toContain('in tmux session ralph-shop-2.');
  const env = await user.agentEnv();
  expect(env).toEqual(expect.arrayContaining(['API_KEY=fresh; $(id)', 'umask=0027']));
  expect(env).not.toContain('ONLY_IN_SERVER=yes');
  await expect.poll(() => tmux('capture-pane', '-p', '-t', 'ralph-shop-2'), PATIENT).toContain('Show the basket');

  user.release();
  await expect.poll(tmux.sessions, PATIENT).toEqual(['ralph-shop']);
  expect((await user.status()).done).toBe(2);
});

test('an error at the start reaches the caller and leaves no session; killing a session interrupts its run', async () => {
  const tmux = privateTmux();
  const user = makeHome({ variables: tmux.variables });
  const failed = await user.ralph(['run', '--detach', '--prd', 'missing.json']);
  expect(failed).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('missing.json') });
  await expect.poll(tmux.sessions, PATIENT).toEqual([]);

  user.hold();
  await user.ralph(['run', '--detach']);
  await user.agentEnv();
  tmux('kill-session', '-t', 'ralph-shop');
  await expect.poll(user.processes, PATIENT).toEqual([]);
  expect((await user.status()).run).toMatchObject({ state: 'interrupted', ending: { exitCode: 129 } });
});

async function desktopWithProject(tmux) {
  const desktop = await startDesktop({ variables: tmux.variables });
  desktop.install('.profile');
  const user = makeHome({ dir: desktop.dir, variables: tmux.variables });
  await user.ralph(['projects', 'add']);
  return { desktop, user, fromPhone: (...args) => desktop.ralph(['--host', 'desktop', ...args]) };
}

test.each(['in tmux session ralph-shop', 'in the background'])(
  'a run is started from a phone %s, outlives its connection, and is answered from there',
  async (place) => {
    const { desktop, user, fromPhone } = await desktopWithProject(privateTmux());
    if (!place.includes('tmux')) writeFile(user.at('tools/tmux'), '#!/bin/sh\nexit 1\n', 0o755);
    user.hold();
    const { code, stdout } = await fromPhone('-p', 'shop', 'run');
    expect([code, stdout]).toEqual([0, expect.stringContaining(place)]);
    expect(stdout).toContain('ralph --host desktop -p shop watch');
    await user.agentEnv();

    const following = fromPhone('-p', 'shop', 'logs', '-f');
    await expect.poll(() => desktop.connections.length, PATIENT).toBe(2);
    desktop.drop();
    expect(await following).toMatchObject({
      code: 255,
      stderr: expect.stringContaining('A detached run there goes on'),
    });

    const status = async () => JSON.parse((await fromPhone('-p', 'shop', 'status', '--json')).stdout);
    expect((await status()).run.state).toBe('running');
    expect((await fromPhone('-p', 'shop', 'story', 'skip', 'US-002')).code).toBe(0);
    user.release();
    await user.untilRun('ended');
    expect((await status()).stories.map(({ state }) => state)).toEqual(['done', 'skipped']);
  },
);

test('a task without -p is not started in the desktop’s home folder', async () => {
  const tmux = privateTmux();
  const { user, fromPhone } = await desktopWithProject(tmux);
  const { code, stderr } = await fromPhone('run', '--engine-command', user.engineCommand, 'Tidy up');
  expect([code, stderr]).toEqual([2, expect.stringContaining('ralph --host desktop projects')]);
  expect(tmux.sessions()).toEqual([]);
});
