// A mixed night, seen and steered from a phone. With PICTURES=docs/images, this also writes the pictures of the docs.
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PATIENT } from '../../support/basics.js';
import { Machine } from '../../web/support.js';
import {
  button,
  card,
  DESKTOP,
  fitsWidth,
  follow,
  launch,
  PHONE,
  press,
  settle,
  shows,
  submit,
  visit,
} from './browser.js';
import { isLegible } from './legible.js';
import { FLAGS, SHOP } from './showcase.js';

const GAP = 24;
const { PICTURES } = process.env;

let machine, browser, server, shop, run;

beforeAll(async () => {
  machine = new Machine();
  shop = machine.project('shop', SHOP);
  run = shop.run(...FLAGS);
  [browser, server] = await Promise.all([launch(), machine.serve()]);
});
afterAll(() => Promise.all([browser?.close(), machine.close()]));

const article = (page, where, name) => card(page, where).getByRole('article', { name });

test('a run in full swing shows its question, its proof and its report, legibly', async () => {
  const page = await visit(browser, server.link, { ...PHONE, deviceScaleFactor: PICTURES ? 2 : 1 });
  async function look(colorScheme) {
    await isLegible(page);
    await fitsWidth(page);
    await page.emulateMedia({ colorScheme });
    return PICTURES && page.screenshot({ animations: 'disabled' });
  }
  const scrollTo = (name) => card(page, name).evaluate((top) => scrollBy(0, top.getBoundingClientRect().top - 62));

  await shows(card(page, 'Activity'), 'Bash node --test');
  await shows(card(page, 'The loop'), 'agent at work');
  await shows(card(page, 'Summary'), 'US-003 asks: Stripe or Adyen?');
  const live = await look('light');

  await follow(page, 'Stripe or Adyen?');
  await shows(card(page, 'Read first'), 'A code can be used more than once');
  expect(await card(page, 'Summary').innerText()).toMatch(/1 shown\s+1 partly shown/);
  expect(await card(page, 'Landed').getByRole('link').allInnerTexts()).toEqual([
    'Apply a discount code',
    'Count each item in the total',
  ]);
  expect(await article(page, 'Landed', 'discount').innerText()).toMatch(
    /Partly shown.*First claude:haiku.*then claude:opus.*never below zero\s+Not shown/s,
  );
  const report = await look('light');
  await scrollTo('Landed');
  const landed = await look('light');

  await follow(page, 'Apply a discount code');
  const marked = card(page, 'Diff').locator('.unnoticed');
  await marked.waitFor();
  expect(await marked.allInnerTexts()).toEqual([expect.stringMatching(/cents < 500.*No test runs it/s)]);
  await scrollTo('Diff');
  const diff = await look('dark');

  if (!PICTURES) return;
  await sideBySide([report], 'morning.png');
  await sideBySide([live, landed, diff], 'page.png');
});

test('the morning after takes no terminal', async () => {
  const page = await visit(browser, `${server.link}#tab=report`);
  const [needs, dialog] = [card(page, 'Needs you'), page.getByRole('dialog')];
  const need = (name) => article(page, 'Needs you', name);
  const isMet = (name) => need(name).waitFor({ state: 'detached' });

  // While the last agent works: an edit by hand, and a rejection that its work will be in the way of.
  await submit(article(page, 'Landed', 'Count each item'), 'Reject', 'Reject story', { 'What is wrong': 'Use a loop' });
  await submit(need('Take card payments'), 'Skip', 'Skip story');
  const plan = shop.plan();
  plan[3].description = 'For a week';
  shop.write({ 'prd.json': { project: 'shop', branchName: 'ralph/shop', userStories: plan } });
  shop.cue('go');
  await run.exited;

  await shows(card(page, 'Summary'), 'Needs you');
  await shows(need('Take card payments'), 'US-005 (Email a receipt) cannot start without it');
  await shows(need('Count each item'), 'Could not reject US-001 ("Use a loop")');
  await shows(need('Speed up the checks'), 'it changed a gate, in lint.sh');
  expect(await needs.innerText()).not.toMatch(/ralph |rm -r/);
  await isLegible(page);

  await press(need('Kept aside'), 'See the edit');
  await shows(dialog.locator('.added').last(), 'For a week');
  await isLegible(page);
  await press(dialog, 'Apply edit');
  await isMet('Kept aside');
  expect(shop.plan()[3].description).toBe('For a week');

  await submit(need('Count each item'), 'Fix', 'Ask for the fix', { 'What should change': 'Say why it multiplies' });
  await submit(need('Take card payments'), 'Reopen', 'Reopen story');
  await submit(need('Speed up the checks'), 'Retry', 'Allow lint.sh, and retry');
  await needs.waitFor({ state: 'detached' });
  await shows(card(page, 'Summary'), 'Ready to start');

  await follow(page, 'Take card payments');
  await submit(page, 'Advise', 'Send advice', { 'Your advice': 'Stripe, in test mode' });
  await follow(page, 'Back');
  await submit(page, 'Start', 'Start with these flags');
  await shows(card(page, 'Summary'), 'Finished');
  expect(shop.prompt('US-001', 2)).toContain('Say why it multiplies');
  expect(shop.prompt('US-003', 2)).toMatch(/Stripe or Adyen.*Stripe, in test mode/s);
  expect(shop.git('show', 'HEAD:lint.sh')).toBe('exit 0');
});

test('a story is reopened by keyboard on a desktop, and the focus is not lost', async () => {
  const page = await visit(browser, `${server.link}#story=US-002`, DESKTOP);
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  async function tabTo(name) {
    await expect.poll(() => page.keyboard.press('Tab').then(focused), { ...PATIENT, interval: 0 }).toBe(name);
    await settle(button(page, name));
    await expect.poll(() => button(page, name).isEnabled(), PATIENT).toBe(true);
    await page.keyboard.press('Enter');
  }
  await shows(card(page, 'Evidence'), 'Not shown');
  await isLegible(page);
  await tabTo('Reopen');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await focused()).toBe('Reopen');
  await page.keyboard.press('Enter');
  await tabTo('Reopen story');
  await shows(card(page, 'Story'), 'Open');
  expect(shop.plan()[1].passes).toBe(false);
});

async function sideBySide(shots, file) {
  const { width, height } = PHONE.viewport;
  const viewport = { width: shots.length * (width + GAP) - GAP, height };
  const page = await browser.newPage({ viewport, deviceScaleFactor: 2 });
  const frame = `width:${width}px; border-radius:24px; outline:1px solid #8886; outline-offset:-1px`;
  const images = shots.map((shot) => `<img style="${frame}" src="data:image/png;base64,${shot.toString('base64')}">`);
  await page.setContent(`<body style="display:flex; gap:${GAP}px; margin:0">${images.join('')}`);
  await page.screenshot({ path: path.join(PICTURES, file), omitBackground: true });
}
