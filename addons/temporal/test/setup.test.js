import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { plan, useServer } from './support/index.js';
import { freePort, TEMPORAL } from './support/server.js';

const fleet = useServer();
const canConfine = spawnSync('bwrap', ['--unshare-user', '--ro-bind', '/', '/', 'true']).status === 0;

test('bad input is refused with its remedy, and changes nothing', async () => {
  const p = fleet();
  const temporal = ['--temporal', p.server.address];
  const refusal = (...flags) => p.exits(2, 'run', ...flags);
  expect(await refusal(...temporal)).toContain('--remote URL');
  expect(await refusal('--remote', p.remote)).toContain('TEMPORAL_ADDRESS');
  expect(await refusal(...temporal, '--remote', '../nowhere.git')).toContain('nowhere.git');
  expect(await refusal(...temporal, '--remote', 'https://me:token@127.0.0.1:1/shop.git')).toContain('holds a login');
  expect(await refusal(...p.flags, '--no-auto-commit', '--parallel', '1')).toContain('--temporal brings work back');
  const elsewhere = await p.start(['run', ...p.flags], { env: { TEMPORAL_NAMESPACE: 'nope' } }).done;
  expect(elsewhere).toMatchObject({ code: 2, out: expect.stringContaining('namespace nope') });
  fs.rmSync(p.at('../bin/ralph-temporal'));
  expect(await refusal(...p.flags)).toContain('npm link');

  expect(p.lines('git branch --format="%(refname:short)"')).toEqual(['main']);
  expect(p.inRemote('for-each-ref')).toEqual([]);
});

test('a worker needs an allow-list, a name of its own, and takes no other remote', async () => {
  const p = fleet({ 'prd.json': plan(1) });
  const unlisted = await p.addOn(['worker', '--temporal', p.server.address]).done;
  expect(unlisted).toMatchObject({ code: 2, out: expect.stringContaining('--allow-remote') });
  await p.worker('ant');
  await expect(p.worker('ant')).rejects.toThrow('another --name');

  // Anyone who can reach the server can put a run for any remote on this worker's queue.
  await p.run(0);
  const [{ events }] = await p.histories();
  const { input, taskQueue } = events[0].workflowExecutionStartedEventAttributes;
  const carried = JSON.parse(Buffer.from(input.payloads[0].data));
  p.sh('git clone -q --bare ../shop.git ../other.git');
  carried.where.remote = p.at('../other.git');
  const options = { workflowId: 'other', taskQueue: taskQueue.name, args: [carried] };
  const ending = await p.server.client.workflow.execute('ralphRun', options);
  expect(ending).toMatchObject({ exitCode: 2, message: expect.stringContaining('does not take') });
  expect(p.asked()).toEqual(['S1']);
});

test.skipIf(!canConfine)('a worker with --sandbox confines a run that did not ask for it', async () => {
  const p = fleet({ 'prd.json': plan(1), '.ralph/config.yaml': 'sandbox: { writable: ["~"] }\n' });
  await p.worker('ant', ['--sandbox']);
  const agent = `cat >/dev/null; touch "$HOME/escaped"; echo good >part.txt; echo '<promise>DONE</promise>'`;
  await p.run(0, '--engine-command', agent, '--verify-command', 'touch "$HOME/escaped"; test -f part.txt');
  expect(p.landed()).toEqual(['S1']);
  expect(p.has('../home/escaped')).toBe(false);
});

test('one command starts a trial, which leaves nothing running', async () => {
  const p = fleet();
  fs.symlinkSync(TEMPORAL, p.at('../bin/temporal'));
  const trial = p.addOn(['trial', '--port', String(await freePort())]);
  await p.until(() => trial.out.includes('Ctrl+C') || trial.child.exitCode !== null);
  expect(trial.out).toContain('--temporal 127.0.0.1:');
  const out = await p.exits(0, .../ralph (run .*)/.exec(trial.out)[1].split(' '));
  expect(out).toContain('up to 2 at once');
  expect(p.landed().sort()).toEqual(['S1', 'S2']);

  trial.child.kill('SIGINT');
  expect((await trial.done).code).toBe(0);
  expect(p.survivors()).toEqual([]);
});
