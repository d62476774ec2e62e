// The page behind a proxy that stalls and drops requests. No test waits out a time limit: each puts the clock forward.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PATIENT } from '../../support/basics.js';
import { Machine } from '../../web/support.js';
import { button, card, follow, launch, press, send, settle, shows, submit, visit } from './browser.js';
import { isLegible } from './legible.js';
import { poorConnection } from './proxy.js';

let machine, browser, server, idle;

beforeAll(async () => {
  machine = new Machine();
  idle = machine.project('idle', { stories: ['One'] });
  machine.project('other', { stories: ['One'] });
  [browser, server] = await Promise.all([launch(), machine.serve()]);
});
afterAll(() => Promise.all([browser?.close(), machine.close()]));

async function open(route = '') {
  const proxy = await poorConnection(server);
  const page = await visit(browser, `${proxy.link}#${route}`);
  const main = page.getByRole('main');
  /** Lets time pass, in steps, until `check` holds. */
  const after = (check) => expect.poll(() => page.clock.fastForward(3000).then(check), PATIENT).toBe(true);
  const laterShows = (locator, text) => after(async () => (await locator.allInnerTexts()).join().includes(text));
  /** The browser's `online` ends any wait for the next try. */
  const mend = () => {
    proxy.mend();
    return page.evaluate(() => dispatchEvent(new Event('online')));
  };
  return { proxy, page, main, after, laterShows, mend };
}

const runsOf = ({ root }) => fs.readdirSync(path.join(root, '.git/ralph/runs'));

test('a list whose request stalls looks old, and comes back by itself', async () => {
  const { proxy, page, main, after, laterShows } = await open();
  const row = page.getByRole('link', { name: 'other' });
  await shows(row, '0 of 1 done');
  proxy.faults['/api/projects'] = 'stall';
  await laterShows(main, 'Out of date');
  await shows(row, 'Last seen: no run yet');

  machine.project('added', { stories: ['One'] });
  await after(() => proxy.seen.filter((one) => one.endsWith('stall')).length > 1);
  proxy.mend();
  await laterShows(main, 'added');
  await expect.poll(() => main.innerText(), PATIENT).not.toMatch(/Out of date|Last seen/);
});

test('a view whose request stalls says so, and comes back by itself', async () => {
  const { proxy, page, main, laterShows } = await open('project=idle');
  await shows(card(page, 'Summary'), '0 of 1 done');
  proxy.faults['/api/report'] = 'stall';
  await follow(page, 'Report');
  await laterShows(main, 'Ralph did not answer');
  proxy.mend();
  await laterShows(main, 'Nothing has landed yet');
});

test('a view that is opened again does not pass off what it had as current', async () => {
  const project = machine.project('again', { stories: ['One'] });
  const { proxy, page, main, after, laterShows } = await open('project=again&tab=report');
  await shows(main, 'Nothing has landed yet');
  await follow(page, 'Live');
  await project.run().exited;
  await shows(card(page, 'Summary'), '1 of 1 done');
  proxy.faults['/api/report'] = 'stall';
  await follow(page, 'Report');
  await after(() => proxy.seen.includes('/api/report stall'));
  expect(await main.innerText()).not.toContain('Nothing has landed yet');
  proxy.mend();
  await laterShows(card(page, 'Landed'), 'One');
});

test('what is sent again after a lost reply is stored once, and a note can be removed', async () => {
  const { proxy, page } = await open('project=idle&tab=stories');
  const loseReply = async (...form) => {
    proxy.faults['/api/requests'] = 'reply lost';
    const dialog = await send(page, ...form);
    await shows(dialog.getByRole('alert'), 'It is safe to send it again');
    proxy.mend();
    return dialog;
  };

  const note = await loseReply('Note', 'Send', { Note: 'Use cents' });
  await machine.ralph(['say', 'From the desk'], idle.root).exited;
  await press(note, 'Send');
  await note.waitFor({ state: 'detached' });
  expect((await machine.ralph(['run', '--dry-run'], idle.root).exited).output.match(/Use cents/g)).toHaveLength(1);

  await press(await loseReply('Add', 'Add story', { Title: 'Two' }), 'Back');
  await submit(page, 'Add', 'Add story', { Title: 'Two' });
  expect(idle.plan().map(({ title }) => title)).toEqual(['One', 'Two']);

  const notes = card(page, 'Your notes');
  await submit(notes.locator('.note', { hasText: 'Use cents' }), 'Remove', 'Remove note');
  await expect.poll(() => notes.locator('.quote').allInnerTexts(), PATIENT).toEqual(['From the desk']);
});

test('a double tap takes no risk, a stalled request ends, and Start is safe to repeat', async () => {
  const script = { 'US-001': [[{ end: '<promise>BLOCKED: why?</promise>' }], [{ until: 'never' }]] };
  const project = machine.project('tapped', { stories: ['One'], script });
  await project.run('--max-cost', '5').exited;
  const { proxy, page, after, laterShows } = await open('project=tapped');
  const [summary, dialog] = [card(page, 'Summary'), page.getByRole('dialog')];
  const sent = () => proxy.seen.filter((one) => one.startsWith('/api/requests')).length;
  async function tap(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    const again = () => page.touchscreen.tap(x + width / 2, y + height / 2);
    await again();
    return again;
  }
  async function inNoTime(taps) {
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 2000);
    await taps();
    await page.clock.resume();
  }

  // The second tap of a quick pair lands on the risky choice, and that of a slow pair where the first one did.
  async function doubleTap(name, risky) {
    const before = sent();
    let again;
    await button(page, name).waitFor();
    await inNoTime(async () => {
      again = await tap(button(page, name));
      await tap(button(dialog, risky));
    });
    await settle(button(dialog, risky));
    await expect.poll(() => button(dialog, risky).isEnabled(), PATIENT).toBe(true);
    await again();
    await dialog.waitFor({ state: 'detached' });
    expect(sent()).toBe(before);
  }

  await doubleTap('Start', 'Start without them');
  proxy.faults['/api/requests'] = 'reply lost';
  await send(page, 'Start', 'Start with these flags');
  await shows(dialog, '--max-cost 5');
  await shows(dialog.getByRole('alert'), 'safe to send it again');
  proxy.mend();
  await press(dialog, 'Start with these flags');
  await shows(page.getByRole('status').last(), 'The run has started');
  expect(runsOf(project)).toHaveLength(2);

  await doubleTap('Stop', 'Stop now');
  proxy.faults['/api/requests'] = 'stall';
  await press(page, 'Pause');
  await laterShows(page.locator('.toast'), 'Ralph did not answer');
  await isLegible(page);
  proxy.mend();
  await expect.poll(() => button(page, 'Pause').isEnabled(), PATIENT).toBe(true);
  await inNoTime(async () => {
    const again = await tap(button(page, 'Pause'));
    await button(page, 'Continue').waitFor();
    await again();
  });
  await press(dialog, 'Cancel');
  await shows(summary, 'Pausing');

  proxy.faults['/api/requests'] = 'stall';
  await send(page, 'Stop', 'Stop now');
  await laterShows(dialog.getByRole('alert'), 'Ralph did not answer');
  proxy.mend();
  await press(dialog, 'Stop now');
  await after(async () => (await summary.innerText()).includes('Stopped'));
  await press(page, 'Start');
  await shows(dialog, '--max-cost 5');
});

test('cut off, it looks old, and then shows what it missed of each run, once', async () => {
  const script = {
    'US-001': [[{ say: 'first words' }, { until: 'cut' }, { say: 'second words' }]],
    'US-002': [[{ say: 'third words' }, { until: 'asleep' }]],
  };
  const project = machine.project('sleepy', { stories: ['One', 'Two'], script });
  const { proxy, page, main, laterShows, mend } = await open('project=sleepy&tab=live');
  const [activity, summary] = [card(page, 'Activity'), card(page, 'Summary')];
  const first = project.run('--max-iterations', '1');
  await shows(activity, 'first words');
  await shows(summary, 'Running');

  proxy.goQuiet();
  project.cue('cut');
  await laterShows(main, 'Out of date');
  await shows(summary, 'Last seen: running');
  await isLegible(page);
  const figures = await summary.innerText();
  await page.clock.fastForward(5000);
  expect(await summary.innerText()).toBe(figures);

  proxy.cut();
  await first.exited;
  const second = project.run();
  await expect.poll(() => second.output, PATIENT).toContain('third words');
  await mend();
  await shows(activity, 'third words');
  await expect.poll(() => main.innerText(), PATIENT).not.toMatch(/Out of date|Last seen/);

  // A headless page is never out of sight, so it is told that it is.
  const setHidden = (value) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  await setHidden(true);
  project.cue('asleep');
  await second.exited;
  expect(await activity.innerText()).not.toContain('US-002 is done');
  await setHidden(false);
  await shows(summary, 'Finished');
  expect((await activity.innerText()).match(/\w+ words|US-00\d is done/g)).toEqual([
    'US-002 is done',
    'third words',
    'US-001 is done',
    'second words',
    'first words',
  ]);
});
