import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { supervise } from '../../src/sys/supervise.ts';
import { bundleScript, isAlive, scratchDir, startProcess } from './support.js';

function run(command, args, options) {
  const seen = { stdout: '', stderr: '' };
  const child = supervise({
    command,
    args,
    cwd: scratchDir(),
    onStdout: (chunk) => (seen.stdout += chunk),
    onStderr: (chunk) => (seen.stderr += chunk),
    ...options,
  });
  onTestFinished(child.stop);
  return Object.assign(seen, child);
}
const sh = (script, options) => run('sh', ['-c', script], options);
const node = (script, options) => run(process.execPath, ['-e', script], options);
const printedPid = async (child) => {
  await expect.poll(() => child.stdout, { timeout: 30_000 }).toMatch(/^\d+\n/);
  return Number.parseInt(child.stdout, 10);
};
const daemon = (options) => `
  const child = require('child_process').spawn('/bin/sleep', ['60'], ${JSON.stringify(options)});
  child.unref();
  console.log(String(child.pid));`;

describe('input and output', () => {
  test('passes the input, both streams and the exit code', async () => {
    const child = sh('cat; echo problem >&2; exit 7', { input: 'héllo' });
    expect(await child.done).toEqual({ code: 7, signal: null });
    expect(child).toMatchObject({ stdout: 'héllo', stderr: 'problem\n' });
  });

  test('lets a script open /dev/stdout and /dev/stderr, child after child', async () => {
    for (let count = 0; count < 15; count++) {
      const child = sh('echo out > /dev/stdout && echo err > /dev/stderr');
      await child.done;
      expect(child).toMatchObject({ stdout: 'out\n', stderr: 'err\n' });
    }
  });

  test('can give the input so that a script can open /dev/stdin', async () => {
    const child = sh('cat /dev/stdin', { input: 'the prompt', inputAsFile: true });
    await child.done;
    expect(child.stdout).toBe('the prompt');
  });

  test('keeps stdin open for a conversation', async () => {
    const child = sh('read a; echo "$a"; read b; echo "$b"', { input: 'one\n', keepStdin: true });
    await expect.poll(() => child.stdout, { timeout: 30_000 }).toBe('one\n');
    child.stdin.write('two\n');
    await child.done;
    expect(child.stdout).toBe('one\ntwo\n');
  });

  test('does not mind input that is never read', async () => {
    expect((await sh('exit 0', { input: 'x'.repeat(5_000_000) }).done).code).toBe(0);
  });

  test('adds and removes variables', async () => {
    const child = sh('echo "$EXTRA:$HOME"', { env: { EXTRA: 'yes', HOME: undefined } });
    await child.done;
    expect(child.stdout).toBe('yes:\n');
  });

  test('launches what the sandbox returns, and releases it afterwards', async () => {
    let released = 0;
    const sandbox = (launch) => ({ ...launch, args: ['-c', `echo ${launch.env.EXTRA}`], release: () => released++ });
    const child = sh('echo unconfined', { sandbox, env: { EXTRA: 'confined' } });
    await child.done;
    expect([child.stdout, released]).toEqual(['confined\n', 1]);
  });

  test('stops the process and rejects when a listener throws', async () => {
    const onStdout = () => {
      throw new Error('no room');
    };
    await expect(sh('echo hi; sleep 600', { onStdout }).done).rejects.toThrow('no room');
  });

  test.each([
    ['ralph-no-such-command', [], {}, /ralph-no-such-command was not found/],
    [import.meta.filename, [], {}, /not executable/],
    ['sh', [], { cwd: '/no/such/folder' }, /folder \/no\/such\/folder does not exist/],
    ['sh', ['nul\0'], {}, /null bytes/],
  ])('says why %s %j %j cannot start', async (command, args, options, reason) => {
    const child = run(command, args, options);
    child.stdin.write('ignored');
    expect(await child.done).toEqual({ code: null, signal: null, startError: expect.stringMatching(reason) });
  });
});

describe('what a process leaves behind', () => {
  test.each([
    ['in its group, without the mark', { env: {}, stdio: 'ignore' }],
    ['in a session of its own', { detached: true, stdio: 'ignore' }],
    ['holding the pipe', { detached: true, stdio: 'inherit' }],
  ])('a daemon %s is ended', async (_, options) => {
    const child = node(daemon(options));
    expect((await child.done).code).toBe(0);
    expect(isAlive(await printedPid(child))).toBe(false);
  });

  test('stop finds a child by descent alone', async () => {
    const child = node(`${daemon({ detached: true, env: {}, stdio: 'ignore' })} setInterval(() => {}, 1000);`);
    const pid = await printedPid(child);
    child.stop();
    expect(await child.done).toEqual({ code: null, signal: 'SIGTERM' });
    expect(isAlive(pid)).toBe(false);
  });

  test('a daemon that cannot be traced does not hold up the result', async () => {
    const child = node(daemon({ detached: true, env: {}, stdio: 'inherit' }));
    await child.done;
    expect(process.kill(await printedPid(child))).toBe(true);
  });

  test('stop asks once, then forces', async () => {
    const child = node(`
      process.on('SIGTERM', () => console.error('asked'));
      console.log(String(process.pid));
      setInterval(() => {}, 1000);`);
    await printedPid(child);
    child.stop();
    child.stop();
    expect((await child.done).signal).toBe('SIGKILL');
    expect(child.stderr).toBe('asked\n');
  });

  test('the processes of a sibling are left alone', async () => {
    const first = sh('read line', { keepStdin: true });
    const pid = await printedPid(sh('echo $$; exec sleep 60'));
    first.stdin.end();
    await first.done;
    expect(isAlive(pid)).toBe(true);
  });

  test('marks nest, so the orphans of an inner Ralph are ended too', async () => {
    const inner = bundleScript(`
      import { supervise } from './sys/supervise.ts';
      const onStdout = (pid) => process.stdout.write(pid, () => process.kill(process.pid, 'SIGKILL'));
      supervise({ command: 'sh', args: ['-c', 'echo $$; exec sleep 60'], cwd: '.', onStdout });`);
    const child = run(process.execPath, [inner]);
    await child.done;
    expect(isAlive(await printedPid(child))).toBe(false);
  });
});

describe('the log', () => {
  test('is for its owner only and holds both streams', async () => {
    const logFile = path.join(scratchDir(), 'new/agent.log');
    await sh('echo out; echo err >&2', { logFile }).done;
    expect(fs.readFileSync(logFile, 'utf8').split('\n').sort()).toEqual(['', 'err', 'out']);
    expect(fs.statSync(logFile).mode & 0o777).toBe(0o600);
  });

  test.each(['/dev/full', '/dev/null/log'])('that cannot be written (%s) costs nothing else', async (logFile) => {
    const child = sh('echo fine', { logFile });
    expect([(await child.done).code, child.stdout]).toEqual([0, 'fine\n']);
  });

  test('keeps the start and the end of an endless 300 MB line, in under 200 MB of memory', async () => {
    const logFile = path.join(scratchDir(), 'flood.log');
    const script = bundleScript(`
      import { eventLines } from './engines/event-lines.ts';
      import { Excerpt } from './sys/output.ts';
      import { supervise } from './sys/supervise.ts';
      const excerpt = new Excerpt(8000);
      const lines = eventLines(() => {});
      const onStdout = (chunk) => (excerpt.push(chunk), lines.push(chunk));
      const args = ['-c', 'printf START; head -c 300000000 /dev/zero; printf END'];
      await supervise({ command: 'sh', args, cwd: '.', logFile: process.argv[2], onStdout }).done;
      console.log(String(process.resourceUsage().maxRSS / 1024));`);
    // The shell keeps this process's own peak from being inherited.
    const runner = startProcess('sh', ['-c', '"$@"; true', 'sh', process.execPath, script, logFile]);
    expect(Number(await runner.line())).toBeLessThan(200);
    const log = fs.readFileSync(logFile);
    expect(log.length).toBeLessThanOrEqual(10_000_000);
    expect(log.toString().replaceAll('\0', '')).toMatch(/^START\n\[… \d+ bytes left out …\]\nEND$/);
  });
});
