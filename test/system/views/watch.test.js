import { expect, test } from 'vitest';
import { PATIENT } from '../../support/basics.js';
import { stage } from '../../views/stage.js';
import { attempt, calls, ended, gate, HOSTILE, lands, says } from '../../views/story.js';
import { openTerminal } from './terminal.js';

const NARROW = /^─{40}\n✓ US-001 Sign up\n. US-002 Log in\n/m;
const WIDE = /^─{58}┬─{101}\n✓ US-001 Sign up +│/m;

async function watching(width, height, command = 'ralph watch; echo "exit $?"') {
  const project = stage();
  const run = project.begin();
  run.play(attempt('US-001'), gate('US-001'), lands('US-001'), attempt('US-002'));
  const terminal = openTerminal(project, width, height);
  terminal.enter(command);
  await terminal.shows(/p pause {2}s stop {2}n note {2}q leave/);
  return { ...project, run, terminal };
}

test.each([
  [40, NARROW],
  [160, WIDE],
])('at %i columns it shows the run as it happens', async (width, layout) => {
  const { run, terminal } = await watching(width, 24);
  await terminal.shows(layout);
  const title = terminal.title();
  run.play(says('US-002', HOSTILE), calls('US-002', 'a', 'npm run migrate'));
  await terminal.shows(/│ abcdefg\n.*› Bash npm run migrate/);
  expect(terminal.screen()).toMatch(/^shop +ralph\/accounts +running\n█+░+ 1\/3 stories complete/);
  expect(terminal.title()).toBe(title);

  run.play(ended);
  run.die();
  // The staged plan still has open stories, so the status does not say that all are done.
  await terminal.shows(/The last run finished[\s\S]*exit 0/);
  expect(terminal.isRestored()).toBe(true);
});

test('it follows a resize both ways, and leaves nothing behind', async () => {
  const { terminal } = await watching(160, 30);
  terminal.resize(40, 22);
  await terminal.shows(NARROW);
  await terminal.shows(/^shop .*\n(.*\n){19}─{40}\np pause.*\n$/);
  expect(terminal.screen()).not.toMatch(/[┬┴]/);
  terminal.resize(160, 30);
  await terminal.shows(WIDE);
});

test('its keys steer the run', async () => {
  const { run, terminal, requests } = await watching(40, 24);
  const sends = (control) => expect.poll(requests, PATIENT).toEqual([control]);
  terminal.press('p');
  await sends({ kind: 'pause' });
  run.play({ type: 'run-paused' });
  await terminal.shows(/Paused[\s\S]*c continue/);
  terminal.press('c');
  await sends({ kind: 'continue' });
  terminal.press('n', 'Keep $HOME "as is"');
  await terminal.shows(/> Keep \$HOME "as is"/);
  terminal.press('Enter');
  await sends({ kind: 'say', text: 'Keep $HOME "as is"' });
  terminal.press('s');
  await terminal.shows(/Stop the run\?/);
  terminal.press('y');
  await sends({ kind: 'stop' });
});

test.each(['q', 'C-c'])('%s leaves, and the run is left alone', async (key) => {
  const { terminal, requests } = await watching(40, 24);
  terminal.press(key);
  await terminal.shows(/Running\.[\s\S]*exit 0/);
  expect(terminal.isRestored()).toBe(true);
  expect(requests()).toEqual([]);
});

test('Ctrl+Z gives the shell back, and fg the view', async () => {
  const { terminal } = await watching(40, 24, 'ralph watch');
  terminal.press('C-z');
  await terminal.shows(/Stopped/);
  expect(terminal.isRestored()).toBe(true);
  terminal.enter('fg');
  await terminal.shows(NARROW);
  terminal.press('s');
  await terminal.shows(/Stop the run\?/);
});

test('it says so when the run is killed', async () => {
  const { run, terminal } = await watching(80, 24);
  run.die();
  await terminal.shows(/was killed[\s\S]*Go on with: ralph run/);
});

test('with NO_COLOR nothing is styled', async () => {
  const { terminal } = await watching(80, 24, 'NO_COLOR=1 ralph watch');
  expect(terminal.screen('-e')).not.toContain('\x1b');
});
