import { chromium } from 'playwright-core';
import { which } from '../../../src/sys/which.ts';

export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** The system's Chromium, which can resolve no name: all that it may reach is on loopback. */
export function launch() {
  const executablePath = which('chromium');
  if (!executablePath) throw new Error('These tests need Chromium: apt-get install chromium');
  return chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] });
}

/** Presses a button, fills in the form that it opens, and sends that. */
export async function submit(page, button, choice, fields = {}) {
  await page.getByRole('button', { name: button, exact: true }).click();
  const dialog = page.getByRole('dialog');
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  await dialog.getByRole('button', { name: choice }).click();
  await dialog.waitFor({ state: 'detached' });
}

export const card = (page, name) => page.getByRole('region', { name, exact: true });
