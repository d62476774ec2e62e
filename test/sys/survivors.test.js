import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { processTable, psTable } from '../../src/sys/processes.ts';
import { endOrphans } from '../../src/sys/survivors.ts';
import { bundleScript, isAlive, startProcess } from './support.js';

/** A run with one child, which does `action` when it is sent a line. */
async function startRun(owner, action = '') {
  const script = bundleScript(`
    import { supervise } from './sys/supervise.ts';
    import { killAllNow, setOwner } from './sys/survivors.ts';
    setOwner(process.argv[2]);
    const onStdout = (pid) => process.stdout.write(pid);
    supervise({ command: 'sh', args: ['-c', 'echo $$; exec sleep 60'], cwd: '.', onStdout });
    process.stdin.on('data', () => { ${action} });`);
  const runner = startProcess(process.execPath, [script, owner]);
  return { runner, child: Number(await runner.line()) };
}

/** Its watcher is killed too, which would otherwise end the child. */
async function killedRun(owner) {
  const { runner, child } = await startRun(owner);
  for (const { pid, parent } of processTable.list())
    if (parent === runner.pid && pid !== child) process.kill(pid, 'SIGKILL');
  runner.kill('SIGKILL');
  await runner.exited;
  return child;
}

describe.each([
  ['the system’s table', processTable],
  ['ps', psTable],
])('through %s', (_, table) => {
  test('the orphans of one run are ended, and nobody else’s', async () => {
    const owner = `a run, ${randomUUID()}`;
    const [mine, other] = await Promise.all([killedRun(owner), killedRun(`${owner}-2`)]);
    expect(await endOrphans(owner, table)).toBe(1);
    expect([isAlive(mine), isAlive(other)]).toEqual([false, true]);
    expect(await endOrphans(`${owner}-2`, table)).toBe(1);
    expect(await endOrphans(owner, table)).toBe(0);
  });

  test('a pid that has passed to another process is not signalled', async () => {
    const owner = randomUUID();
    const orphan = await killedRun(owner);
    await endOrphans(owner, { ...table, get: (pid) => ({ ...table.get(pid), started: 'later' }) });
    expect(isAlive(orphan)).toBe(true);
    await endOrphans(owner, table);
  });
});

test('a run that carries the old mark ends neither itself nor its shell', async () => {
  const script = bundleScript(`
    import { endOrphans } from './sys/survivors.ts';
    console.log(String(await endOrphans(process.argv[2])));`);
  const owner = randomUUID();
  const shell = startProcess('sh', ['-c', '"$@"; exit 5', 'sh', process.execPath, script, owner], {
    env: { ...process.env, RALPH_MARKS: `${owner}/1` },
  });
  expect(await shell.line()).toBe('0');
  expect(await shell.exited).toEqual([5, null]);
});

test('short commands carry the owner’s mark', async () => {
  const script = bundleScript(`
    import { exec } from './sys/exec.ts';
    import { setOwner } from './sys/survivors.ts';
    setOwner('run-1');
    console.log(String((await exec('printenv', ['RALPH_MARKS'])).stdout));`);
  expect(await startProcess(process.execPath, [script]).line()).toMatch(/(^|,)run-1\/[^,]+$/);
});

test.each([
  ['killAllNow', `killAllNow(); process.kill(process.pid, 'SIGKILL')`],
  ['exiting', 'process.exit(1)'],
])('%s leaves no child', async (_, action) => {
  const { runner, child } = await startRun(randomUUID(), action);
  runner.stdin.write('now\n');
  await runner.exited;
  await expect.poll(() => isAlive(child), { timeout: 20_000 }).toBe(false);
});
