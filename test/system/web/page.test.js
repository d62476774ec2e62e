import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { PATIENT } from '../../support/basics.js';
import { Machine } from '../../web/support.js';
import { card, DESKTOP, launch, PHONE, submit } from './browser.js';

let machine, browser, server;

beforeAll(async () => {
  machine = new Machine();
  machine.project('idle', { stories: ['One'] });
  [browser, server] = await Promise.all([launch(), machine.serve()]);
});
afterAll(() => Promise.all([browser?.close(), machine.close()]));

/** The test fails if the page throws, breaks its policy, opens an alert or asks another server for anything. */
async function visit(link, device = PHONE) {
  const context = await browser.newContext(device);
  context.setDefaultTimeout(PATIENT.timeout);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(new URL(link).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(link);
  return page;
}

const open = (project, device) => visit(`${server.link}#project=${project}`, device);
const shows = (locator, text) => expect.poll(() => locator.innerText(), PATIENT).toContain(text);
const lit = (page, step) => shows(page.locator('[aria-current=step]'), step);
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const follow = (page, name) => page.getByRole('link', { name }).first().click();

async function fitsWidth(page) {
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
}

async function onLoopback(listener) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  return `http://127.0.0.1:${listener.address().port}`;
}

describe.each([
  ['phone', PHONE],
  ['desktop', DESKTOP],
])('on a %s', (name, device) => {
  test('a run is started, followed, steered and reviewed', async () => {
    const project = machine.project(name, {
      stories: ['Add the cart', 'Take payments'],
      config: {
        commands: {
          test: `echo testing; while [ -e src/slow ] && [ ! -e ../gate.flag ]; do sleep 0.1; done; echo 12 tests`,
        },
      },
      script: {
        'US-001': [[{ say: 'Reading the cart' }, { until: 'agent' }, { write: { 'src/slow': 'the cart\n' } }]],
        'US-002': [[{ end: '<promise>BLOCKED: which provider?</promise>' }]],
      },
    });
    const page = await visit(server.link, device);
    expect(page.url()).not.toContain('token');
    await follow(page, name);
    const summary = card(page, 'Summary');

    await submit(page, 'Start', 'Start a run');
    await shows(card(page, 'Activity'), 'Reading the cart');
    await lit(page, 'Agent');
    await press(page, 'Agent');
    await shows(page.getByRole('dialog'), 'Reading the cart');
    await shows(page.getByRole('dialog'), 'A fresh agent works on that one story');
    await press(page, 'Close');

    await submit(page, 'Note', 'Send', { Note: 'Prices are in "cents" & $0' });
    await press(page, 'Pause');
    await shows(summary, 'Pausing');
    project.cue('agent');
    await lit(page, 'Gates');
    await press(page, 'Gates');
    await shows(page.getByRole('dialog').locator('pre'), 'testing');
    await press(page, 'Close');
    await fitsWidth(page);
    project.cue('gate');
    await shows(summary, 'Paused');
    await shows(summary, '1 of 2 done');

    await press(page, 'Continue');
    await shows(summary, 'Needs you');
    expect(project.prompt('US-002')).toContain('Prices are in "cents" & $0');
    await follow(page, 'which provider?');
    await submit(page, 'Retry', 'Retry story', { 'Your answer': 'The one in the README' });
    await follow(page, 'Back');
    await submit(page, 'Start', 'Start a run');
    await shows(summary, 'Finished');
    expect(project.prompt('US-002', 2)).toContain('The one in the README');

    await follow(page, 'Report');
    await shows(card(page, 'Landed'), 'Gates passed: test');
    await follow(page, 'Add the cart');
    await shows(card(page, 'Evidence'), 'pass');
    await shows(card(page, 'Attempts'), 'Attempt 1 landed');
    await shows(card(page, 'Diff'), 'the cart');
    await fitsWidth(page);

    await submit(page, 'Reject', 'Reject story', { 'What is wrong': 'It forgets the tax' });
    await shows(card(page, 'Story'), 'It forgets the tax');
    expect(fs.existsSync(path.join(project.root, 'src/slow'))).toBe(false);
    expect(project.plan()[0].passes).toBe(false);
  });

  test('markup from a plan or an agent stays text, and long words stay in the page', async () => {
    const markup = `<script>alert(1)</script><img src=x onerror=alert(2)>${'w'.repeat(200)}`;
    const project = machine.project(`<b>${name}`, {
      stories: [],
      files: {
        'prd.json': { userStories: [{ id: '<i>&#1', title: markup, acceptanceCriteria: [markup], passes: false }] },
      },
      script: { '<i>&#1': [[{ say: `Said ${markup}` }, { write: { 'src/<u>.html': markup } }]] },
    });
    await project.run().exited;
    const page = await open(encodeURIComponent(`<b>${name}`), device);
    const isText = async (where, text = markup) => {
      await shows(card(page, where), text);
      expect(await page.locator('#page script, img[src=x], u').count()).toBe(0);
      await fitsWidth(page);
    };
    await isText('Activity', `Said ${markup}`);
    if (device === PHONE) await follow(page, 'Stories');
    await isText('Stories');
    await follow(page, 'Report');
    await isText('Landed');
    await follow(page, '<script>');
    await isText('Story');
    await isText('Diff');
  });
});

test('after a break in the connection, and after sleep, it shows what it missed, once', async () => {
  const turn = [{ say: 'first words' }, { until: 'cut' }, { say: 'second words' }, { until: 'asleep' }];
  const project = machine.project('sleepy', { stories: ['One'], script: { 'US-001': [turn] } });
  const sockets = [];
  let isUp = true;
  const relay = net.createServer((near) => {
    if (!isUp) return near.destroy();
    const far = net.connect(server.port, '127.0.0.1');
    sockets.push(near, far);
    near
      .on('error', () => {})
      .pipe(far.on('error', () => {}))
      .pipe(near);
  });
  const page = await visit(`${await onLoopback(relay)}/${new URL(server.link).search}#project=sleepy`);
  const activity = card(page, 'Activity');
  const run = project.run();
  await shows(activity, 'first words');

  isUp = false;
  for (const socket of sockets) socket.destroy();
  project.cue('cut');
  await shows(page.getByRole('main'), 'Reconnecting');
  isUp = true;
  await shows(activity, 'second words');

  // A headless page is never out of sight, so it is told that it is.
  const setHidden = (value) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  await setHidden(true);
  project.cue('asleep');
  await run.exited;
  expect(await activity.innerText()).not.toContain('is done');
  await setHidden(false);
  await shows(card(page, 'Summary'), 'Finished');
  expect((await activity.innerText()).match(/\w+ words|US-001 is done/g)).toEqual([
    'US-001 is done',
    'second words',
    'first words',
  ]);
});

test('it counts down a usage limit, tries again when told, and stops at once', async () => {
  const script = { 'US-001': [[{ limit: 3600 }], [{ say: 'Back at work' }, { until: 'never' }]] };
  const run = machine.project('limited', { stories: ['One'], script }).run();
  const page = await open('limited');
  await shows(card(page, 'Summary'), 'Goes on in');
  await press(page, 'Try now');
  await shows(card(page, 'Activity'), 'Back at work');
  await submit(page, 'Stop', 'Stop now');
  await shows(card(page, 'Summary'), 'Stopped');
  expect((await run.exited).code).toBe(1);
});

test('a story added during an iteration shows as waiting, and takes its turn once the running one is skipped', async () => {
  const script = { 'US-001': [[{ say: 'Stuck' }, { until: 'never' }]] };
  const project = machine.project('added', { stories: ['One'], script });
  project.run();
  const page = await open('added', DESKTOP);
  await shows(card(page, 'Activity'), 'Stuck');
  await submit(page, 'Add', 'Add story', { Title: 'Two', 'Acceptance criteria': 'It is fast\nIt is right' });
  await shows(page.getByRole('main'), '“Two” will be added');
  await follow(page, /One/);
  await submit(page, 'Skip', 'Skip story');
  await follow(page, 'Back');
  await shows(card(page, 'Summary'), 'Finished');
  expect(await page.getByRole('main').innerText()).not.toContain('will be added');
  expect(project.plan()).toMatchObject([{ passes: false }, { title: 'Two', passes: true }]);
  expect(project.prompt('US-002')).toContain('It is right');
});

test('a refusal is shown in the form, which keeps what was typed', async () => {
  const page = await open('idle&story=US-001');
  await press(page, 'Split');
  await page.getByRole('textbox').fill('Only one part');
  await press(page, 'Split story');
  await shows(page.getByRole('alert'), 'at least 2');
  expect(await page.getByRole('textbox').inputValue()).toBe('Only one part');
});

test("it follows the system's light or dark", async () => {
  const page = await open('idle');
  const brightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  };
  expect(await brightness('light')).toBeGreaterThan(200);
  expect(await brightness('dark')).toBeLessThan(50);
});

test('without the token, or with that of an earlier server, it asks for the link', async () => {
  await shows((await visit(server.origin)).getByRole('main'), 'This page needs its link');
  const earlier = await machine.serve();
  const page = await visit(`${earlier.link}#project=idle`);
  await shows(card(page, 'Summary'), '0 of 1 done');
  earlier.child.kill();
  await earlier.exited;
  await machine.serve({ listen: earlier.port });
  await shows(page.getByRole('main'), 'This page needs its link');
});

test('a page of another origin can neither steer nor read, though the browser has the cookie', async () => {
  const project = machine.project('guarded', { stories: ['One'] });
  const elsewhere = await onLoopback(http.createServer((_, response) => response.end('<p>Another site</p>')));
  const other = await (await open('guarded')).context().newPage();
  await other.goto(elsewhere);
  const attempt = (resource, init) =>
    other.evaluate(
      ([url, options]) =>
        fetch(url, { credentials: 'include', ...options }).then(
          ({ ok }) => ok,
          () => false,
        ),
      [`${server.origin}/api/${resource}?project=guarded`, init],
    );
  const body = JSON.stringify({ kind: 'done', story: 'US-001' });
  await attempt('requests', { method: 'POST', mode: 'no-cors', body });
  expect(await attempt('report')).toBe(false);
  expect(project.plan()[0].passes).toBe(false);
});
