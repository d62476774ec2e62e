import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { which } from '../../../src/sys/which.ts';
import { PATIENT } from '../../support/basics.js';

export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** The system's Chromium, which can resolve no name: all that it may reach is on loopback. */
export function launch() {
  const executablePath = which('chromium');
  if (!executablePath) throw new Error('These tests need Chromium: apt-get install chromium');
  return chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] });
}

/**
 * The test fails if the page throws, breaks its policy, opens an alert or asks another server for anything.
 * The page's clock runs, and the test can put it forward.
 */
export async function visit(browser, link, device = PHONE) {
  const context = await browser.newContext({ ...device, reducedMotion: 'reduce' });
  context.setDefaultTimeout(PATIENT.timeout);
  await context.clock.install();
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

export const card = (page, name) => page.getByRole('region', { name, exact: true });
export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const shows = (locator, text) => expect.poll(() => locator.innerText(), PATIENT).toContain(text);
export const follow = (page, name) => page.getByRole('link', { name }).first().click();

/** Skips the moment in which a new button takes no taps. */
export async function settle(locator) {
  if (await locator.isDisabled()) await locator.page().clock.fastForward(600);
}

export async function press(within, name) {
  await settle(button(within, name));
  await button(within, name).click();
}

/** Presses a button, fills in the form that it opens, and sends that. Gives the form. */
export async function send(within, name, choice, fields = {}) {
  await press(within, name);
  const dialog = (within.page?.() ?? within).getByRole('dialog');
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  await press(dialog, choice);
  return dialog;
}

export const submit = async (...form) => (await send(...form)).waitFor({ state: 'detached' });

export async function fitsWidth(page) {
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
}
