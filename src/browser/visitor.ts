// The process that has the browser, and runs the agent's checks: `node browser-visitor.js DIR URL FIRST [blank]`.
import fs from 'node:fs';
import type { Obstacle } from '../core/browser.ts';
import { messageOf } from '../core/errors.ts';
import { clipMiddle, printable } from '../core/text.ts';
import { NO_BROWSER } from './installed.ts';
import { filesOf, type LookRequest } from './request.ts';
import { runErrand } from './visit.ts';

const [dir = '', url = '', first, blank] = process.argv.slice(2);
const files = filesOf(dir);
const { app, browser: executablePath, errands }: LookRequest = JSON.parse(fs.readFileSync(files.request, 'utf8'));

/** Neither is the fault of the story's check. */
function giveUp(obstacle: Obstacle, error: unknown): never {
  const output = clipMiddle(printable(messageOf(error)), 1500);
  fs.writeFileSync(files.obstacle, JSON.stringify({ ...obstacle, output }));
  process.exit(1);
}

const { chromium } = await import('playwright-core').catch((error) =>
  giveUp(
    { cause: 'browser', text: 'Ralph is installed without playwright-core', remedy: 'Install Ralph again.' },
    error,
  ),
);
const browser = await chromium
  .launch({ executablePath, args: ['--disable-gpu'] })
  .catch((error) => giveUp({ ...NO_BROWSER, text: `${executablePath} does not start` }, error));
const place = { browser, url, dir, timeoutMs: app.timeoutMs, isBlank: blank !== undefined };
for (const [index, errand] of errands.entries())
  if (index >= Number(first) && !errand.isSpec)
    fs.writeFileSync(files.visit(index), JSON.stringify(await runErrand(place, errand)));
await browser.close();
// A check may have left a timer behind.
process.exit(0);
