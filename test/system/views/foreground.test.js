import { expect, test } from 'vitest';
import { PATIENT } from '../../support/basics.js';
import { project } from '../../support/project.js';
import { openTerminal } from './terminal.js';

const WAITS = async (a) => {
  a.speak('Reading the code');
  await a.wait('go');
  a.finish();
};
const ASKS = (a) => (a.prompt.includes('Postgres') ? a.finish() : a.say('<promise>BLOCKED: which database?</promise>'));

/** A real run of two stories, typed into a shell. `line` says how. */
function running(agent, line = (run) => `${run}; echo "exit $?"`) {
  const userStories = ['Sign up', 'Log in'].map((title, index) => ({ id: `US-${index + 1}`, title, passes: false }));
  const p = project({}, { empty: true, root: 'shop' }).script(agent).commit({ 'prd.json': { userStories } });
  const terminal = openTerminal(p, 80, 40);
  terminal.enter(line(`ralph run --verify-command true --engine-command ${p.engineCommand}`));
  return { terminal, p, letGo: () => p.raise('go') };
}

test('a run in a terminal has the live view, takes its keys, and leaves its story behind', async () => {
  const { terminal, letGo } = running(WAITS);
  await terminal.shows(/│ Reading the code[\s\S]*p pause {2}s stop {2}n note {2}\^C quit/);
  terminal.press('p');
  await terminal.shows(/ pausing$/m);
  letGo();
  await terminal.shows(/ paused\n█+░+ 1\/2 stories/);
  terminal.press('c');
  await terminal.shows(/US-1 is done[\s\S]*US-2 is done[\s\S]*2\/2 stories complete[\s\S]*ralph report\nexit 0/);
  expect(terminal.isRestored()).toBe(true);
});

test('Ctrl+C interrupts it, and gives the terminal back', async () => {
  const { terminal } = running(WAITS);
  await terminal.shows(/│ Reading the code/);
  terminal.press('C-c');
  await terminal.shows(/Interrupted by SIGINT[\s\S]*exit 130/);
  expect(terminal.isRestored()).toBe(true);
});

test.each(['TERM=xterm', 'TERM=dumb'])('with %s, a blocked story is answered in place', async (variable) => {
  const { terminal } = running(ASKS, (run) => `${variable} ${run} --max-attempts 2; echo "exit $?"`);
  for (const id of ['US-1', 'US-2']) {
    await terminal.shows(new RegExp(`${id}.*\\n?.*which database\\?.*\\n(.*\\n){0,2}>[ █]*\\n`));
    terminal.enter('Postgres');
  }
  await terminal.shows(/2\/2 stories complete[\s\S]*exit 0/);
});

test('as a background job it prints lines, and is not stopped for touching the terminal', async () => {
  const { terminal, letGo } = running(WAITS, (run) => `${run} & wait $!; echo "exit $?"`);
  await terminal.shows(/│ Reading the code/);
  expect(terminal.isRestored()).toBe(true);
  letGo();
  await terminal.shows(/exit 0/);
});

test.each(['TERM=xterm', 'TERM=dumb'])('with %s, the question gives way to a stop from elsewhere', async (variable) => {
  const { terminal, p } = running(ASKS, (run) => `${variable} ${run}; echo "exit $?"`);
  await terminal.shows(/Answer to try it again/);
  await p.exits(0, 'stop');
  await terminal.shows(/Blocked: US-1[\s\S]*exit 1/);
});

test('closing the terminal interrupts the run', async () => {
  const { terminal, p } = running(WAITS);
  await terminal.shows(/│ Reading the code/);
  terminal.close();
  await expect.poll(async () => (await p.json('status')).run.ending?.exitCode, PATIENT).toBe(129);
});
