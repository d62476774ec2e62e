import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PATIENT } from '../../support/basics.js';
import { Machine } from '../../web/support.js';
import { button, card, DESKTOP, fitsWidth, follow, launch, PHONE, press, shows, submit, visit } from './browser.js';
import { onLoopback } from './proxy.js';

let machine, browser, server;

beforeAll(async () => {
  machine = new Machine();
  machine.project('idle', { stories: ['One'] });
  [browser, server] = await Promise.all([launch(), machine.serve()]);
});
afterAll(() => Promise.all([browser?.close(), machine.close()]));

const open = (project, device) => visit(browser, `${server.link}#project=${project}`, device);
const lit = (page, step) => shows(page.locator('[aria-current=step]'), step);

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
    const page = await visit(browser, server.link, device);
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
    await submit(page, 'Answer', 'Send answer', { 'Your answer': 'The one in the README' });
    await shows(summary, 'Ready to start');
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
    await follow(page, 'Live');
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
  await shows(card(page, 'Summary'), 'Ended, 1 skipped');
  expect(await page.getByRole('main').innerText()).not.toContain('will be added');
  expect(project.plan()).toMatchObject([{ passes: false }, { title: 'Two', passes: true }]);
  expect(project.prompt('US-002')).toContain('It is right');
});

test('the focus stays with its story when the report changes under it', async () => {
  const blocked = (question) => [[{ end: `<promise>BLOCKED: ${question}</promise>` }]];
  const script = { 'US-002': blocked('which tax?'), 'US-003': blocked('which bank?') };
  const project = machine.project('moving', { stories: ['Cart', 'Tax', 'Bank'], script });
  await project.run().exited;
  const page = await open('moving', DESKTOP);
  const focused = () => page.evaluate(() => document.activeElement.closest('article')?.ariaLabel);
  const needs = card(page, 'Needs you');

  await button(needs.getByRole('article', { name: 'Bank' }), 'Answer').focus();
  await machine.ralph(['story', 'retry', 'US-002', 'VAT'], project.root).exited;
  await expect.poll(() => needs.innerText(), PATIENT).not.toContain('which tax?');
  expect(await focused()).toBe('Bank');

  const landed = card(page, 'Landed').getByRole('article');
  await button(landed, 'Reject').focus();
  await project.run().exited;
  await expect.poll(() => landed.first().getAttribute('aria-label'), PATIENT).toBe('Tax');
  expect(await focused()).toBe('Cart');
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
  await shows((await visit(browser, server.origin)).getByRole('main'), 'This page needs its link');
  const earlier = await machine.serve();
  const page = await visit(browser, `${earlier.link}#project=idle`);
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
