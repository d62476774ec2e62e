import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { runGate } from '../../src/gates/index.ts';
import { isAlive } from '../sys/support.js';
import { folderWith } from './support.js';

const run = (gate, { cwd = folderWith(), ...options } = {}) =>
  runGate({ name: 'test', ...gate }, { cwd, env: {}, timeoutMs: 50_000, ...options });
const pidIn = (cwd) => Number(fs.readFileSync(path.join(cwd, 'pid'), 'utf8'));

test('a gate passes by exiting 0, in its folder and with its environment', async () => {
  const command = 'test -f here && test "$SLOT" = 2 && test -n "$CI" && cat';
  const { result } = await run({ command }, { cwd: folderWith({ here: '' }), env: { SLOT: '2' } });
  expect(result).toEqual({ name: 'test', command, status: 'pass', exitCode: 0, ms: expect.any(Number) });
});

test.each([
  ['an exit code', 'echo wrong >&2; exit 3', { exitCode: 3, output: 'wrong' }],
  ['a missing command', 'no-such-runner', { exitCode: 127, output: expect.stringContaining('no-such-runner') }],
  ['a signal', 'kill -KILL $$', { output: 'The gate was ended by SIGKILL.' }],
  ['colours and a progress bar', String.raw`printf '1%%\r99%%\r\033[31mred\033[0m\r\n'; false`, { output: 'red' }],
])('a red gate reports %s', async (_, command, expected) => {
  expect((await run({ command })).result).toMatchObject({ status: 'fail', ...expected });
});

test('a gate that cannot start is red, and says why', async () => {
  const { result } = await run({ command: 'true' }, { cwd: path.join(folderWith(), 'gone') });
  expect(result).toMatchObject({ status: 'fail', output: expect.stringContaining('does not exist') });
});

test('a gate that runs too long is ended, and is red even if it then exits 0', async () => {
  const { result } = await run({ command: 'trap "exit 0" TERM; sleep 100 & wait' }, { timeoutMs: 300 });
  expect(result.status).toBe('timeout');
  expect(result.exitCode).toBeUndefined();
});

test('what a gate leaves behind is ended', async () => {
  const cwd = folderWith();
  expect((await run({ command: 'sleep 100 & echo $! > pid' }, { cwd })).result.status).toBe('pass');
  expect(isAlive(pidIn(cwd))).toBe(false);
});

test('an aborted gate is red, and no further one starts', async () => {
  const [cwd, controller] = [folderWith(), new AbortController()];
  const options = { cwd, signal: controller.signal };
  const running = run({ command: 'trap "exit 0" TERM; sleep 100 & echo $! > pid; wait' }, options);
  await vi.waitFor(() => expect(pidIn(cwd)).toBeGreaterThan(0), 30_000);
  controller.abort();
  expect((await running).result.status).toBe('fail');
  expect(isAlive(pidIn(cwd))).toBe(false);
  expect((await run({ command: 'touch started' }, options)).result.status).toBe('fail');
  expect(fs.readdirSync(cwd)).toEqual(['pid']);
});

test('of 300 MB of output, the start and the end are kept', async () => {
  const { result } = await run({ command: 'echo FIRST; yes noise | head -c 300000000; echo LAST; exit 1' });
  expect(result.output).toMatch(/^FIRST\n.*LAST$/s);
  expect(result.output.length).toBeLessThanOrEqual(6000);
});

test('the log has the output of a green gate too', async () => {
  const logFile = path.join(folderWith(), 'logs/test.log');
  expect((await run({ command: 'echo fine' }, { logFile })).result.log).toBe(logFile);
  expect(fs.readFileSync(logFile, 'utf8')).toBe('fine\n');
});

describe('JUnit reports', () => {
  const suite = (cases) => `<?xml version="1.0"?>\n<testsuite name="s">${cases}</testsuite>`;
  const ONE = suite('<testcase classname="a" name="one"/>');
  const reportOf = async (xml) =>
    (await run({ command: 'cp source r.xml', junit: 'r.xml' }, { cwd: folderWith({ source: xml }) })).report;

  test('outcomes are read and counted', async () => {
    const source = suite(`<testcase classname="a" name="ok"><system-out>&lt;failure/></system-out></testcase>
      <testcase classname="a" name="bad"><failure/></testcase><testcase classname="a" name="crash"><error/></testcase>
      <testcase classname="a" name="off"><skipped/></testcase><testcase classname="a" name="ok"/>`);
    const gate = { command: 'cp source r.xml; false', junit: 'r.xml' };
    const { result, report } = await run(gate, { cwd: folderWith({ source }) });
    expect(result.tests).toMatchObject({ passed: 2, failed: 2, skipped: 1 });
    expect(report).toEqual({
      'a > ok': 'passed',
      'a > bad': 'failed',
      'a > crash': 'failed',
      'a > off': 'skipped',
      'a > ok (#2)': 'passed',
    });
  });

  test.each([
    ['no tests', '<testsuites/>', {}],
    ['a BOM', `\uFEFF${ONE}`, { 'a > one': 'passed' }],
    ['a blank first line', `\n${ONE}`, { 'a > one': 'passed' }],
    ['colour codes', suite('<testcase name="x"><failure>\x1b[31m&#27;</failure></testcase>'), { 's > x': 'failed' }],
    [
      'nested suites',
      suite('<testsuite name="t"><testcase classname="test" name="x"/></testsuite>'),
      { 's > t > x': 'passed' },
    ],
    ['half a file', ONE.slice(0, -5), undefined],
    ['an empty file', '', undefined],
    ['another kind of XML', '<coverage/>', undefined],
  ])('a report with %s', async (_, xml, expected) => {
    expect(await reportOf(xml)).toEqual(expected);
  });

  test('a report from an earlier run is neither read nor removed, but one written again is read', async () => {
    const cwd = folderWith({ 'r.xml': ONE, source: ONE });
    const stale = await run({ command: 'true', junit: 'r.xml' }, { cwd });
    expect([stale.report, stale.result.tests]).toEqual([undefined, undefined]);
    expect(
      (await run({ command: 'cmp source r.xml && cp source r.xml', junit: 'r.xml' }, { cwd })).report,
    ).toBeDefined();
  });

  test.each(['a/out', '*/out/*.xml', '**/out'])('%s takes in the fresh reports only', async (junit) => {
    const cwd = folderWith({ 'a/out/old.xml': suite('<testcase name="old"/>'), source: ONE });
    expect((await run({ command: 'cp source a/out/new.xml', junit }, { cwd })).report).toEqual({ 'a > one': 'passed' });
  });

  test("Ralph's own folder for reports is made, and ignores itself", async () => {
    const [cwd, junit] = [folderWith({ source: ONE }), '.ralph/reports/test.xml'];
    expect((await run({ command: `cp source ${junit}`, junit }, { cwd })).report).toEqual({ 'a > one': 'passed' });
    expect(fs.readFileSync(path.join(cwd, '.ralph/reports/.gitignore'), 'utf8')).toBe('*\n');
  });
});

test('a runner that skips its tests while their results are there, as Gradle does, writes them each time', async () => {
  const results = 'app/build/test-results/test';
  const command = `test -e ${results}/TEST-a.xml || { mkdir -p ${results}; cp a.xml ${results}/TEST-a.xml; }`;
  const cwd = folderWith({ 'a.xml': '<testsuite><testcase name="a"/></testsuite>' });
  const run = () =>
    runGate({ name: 'test', command, junit: '**/build/test-results' }, { cwd, env: {}, timeoutMs: 60_000 });
  await run();
  expect((await run()).report).toEqual({ a: 'passed' });
});
