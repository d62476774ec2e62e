// Detached runs as background processes. Those in tmux are system tests.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { followOpening } from '../../src/app/detach/opening.ts';
import { readLock } from '../../src/store/lock.ts';
import { PATIENT, writeFile } from '../support/basics.js';
import { makeHome } from './home.js';
import { startInbox, writeScript } from './support.js';

function withoutTmux(options) {
  const user = makeHome(options);
  writeScript(user.at('bin/tmux'), 'exit 1');
  return user;
}

const titlesAt = (inbox) => inbox.received.map(({ body }) => JSON.parse(body).title);

test('it returns while the run goes on, refuses a second, notifies, and leaves nothing behind', async () => {
  const inbox = await startInbox();
  const user = withoutTmux({ config: { notify: { webhook: inbox.url } } });
  writeFile(user.at('block-US-002'), '');
  user.hold();
  const started = await user.ralph(['run', '--detach', '--json'], { env: { API_KEY: 'a b$c' } });
  const { run, session } = JSON.parse(started.stdout);
  expect([started.code, session]).toEqual([0, null]);
  expect((await user.status()).run).toMatchObject({ id: run, state: 'running' });
  expect(await user.agentEnv()).toContain('API_KEY=a b$c');

  const second = await user.ralph(['run', '--detach']);
  expect(second).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(run) });

  user.release();
  await expect.poll(user.processes, PATIENT).toEqual([]);
  expect(await user.status()).toMatchObject({ done: 1, run: { id: run, state: 'ended' } });
  expect(titlesAt(inbox)).toEqual(['shop: US-002 is blocked', 'shop: finished with work blocked']);
  expect(fs.readFileSync(user.at(`shop/.git/ralph/runs/${run}/output.log`), 'utf8')).toContain('needs a key');
});

test('what keeps a run from starting reaches the caller as it would in the foreground', async () => {
  const user = withoutTmux();
  for (const args of [
    ['run', '--prd', 'missing.json', '--json'],
    ['loop', '--resume'],
  ]) {
    const foreground = await user.ralph(args);
    expect(foreground.code).toBe(2);
    expect(await user.ralph([...args, '--detach'])).toEqual(foreground);
  }
});

test('so does a fault just after the start, which is also notified', async () => {
  const inbox = await startInbox();
  const user = withoutTmux({ config: { notify: { webhook: inbox.url } } });
  writeFile(user.at('shop/.git/worktrees'), 'in the way');
  const { code, stdout, stderr } = await user.ralph(['run', '--detach', '--worktree']);
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('worktree')]);
  await expect.poll(() => titlesAt(inbox), PATIENT).toEqual(['shop: failed']);
});

test('the opening of a run has its red gates, and the ending of one whose engine never started', async () => {
  const user = makeHome({ config: { engine_command: '/no/agent', commands: { lint: 'false' } } });
  // Over already, so that the speed of the machine plays no part.
  await user.ralph(['run']);
  const { lines, ending } = await followOpening(user.at('shop/.git/ralph'), (await user.status()).run.id, () => true);
  expect(lines).toContainEqual(expect.objectContaining({ text: expect.stringContaining('lint failed') }));
  expect(ending).toMatchObject({ exitCode: 3, message: expect.stringContaining('/no/agent') });
});

test('with no story left it says so, rather than that it has started', async () => {
  const user = withoutTmux();
  await user.ralph(['run']);
  const { code, stdout } = await user.ralph(['run', '--detach']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/done/)]);
  expect(stdout).not.toContain('Started');
});

test('a run that is killed is reported', async () => {
  const inbox = await startInbox();
  const user = withoutTmux({ config: { notify: { webhook: inbox.url } } });
  user.hold();
  await user.ralph(['run', '--detach']);
  await user.agentEnv();
  process.kill(readLock(user.at('shop/.git/ralph')).pid, 'SIGKILL');
  await expect.poll(() => titlesAt(inbox), PATIENT).toEqual(['shop: interrupted']);
  expect(JSON.parse(inbox.received[0].body)).toMatchObject({ exitCode: 137, next: 'Go on with: ralph run' });
});

test('a target that never answers does not keep a run from finishing', async () => {
  const inbox = await startInbox(() => {});
  const user = makeHome({ config: { notify: { ntfy: `${inbox.url}/topic` } } });
  const { code, stdout, stderr } = await user.ralph(['run']);
  expect([code, inbox.received.length]).toEqual([0, 1]);
  expect(stdout + stderr).toContain('Could not notify ntfy');
});
