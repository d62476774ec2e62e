// Runs one errand in a browser, and notes what the page says meanwhile.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import type { Errand, Visit } from '../core/browser.ts';
import { formatDuration, SECOND } from '../core/duration.ts';
import { messageOf } from '../core/errors.ts';
import { clip, clipMiddle, printable } from '../core/text.ts';
import { emptyVisit } from './request.ts';

const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };
const PATIENCE_MS = 10 * SECOND;
const MOST_NOTES = 20;
/** How long a page may go on loading before it is taken as it is, and how long it has to be quiet. */
const SETTLE_MS = 3 * SECOND;
const QUIET_MS = 250;

export interface Place {
  browser: Browser;
  url: string;
  /** For the screenshots. */
  dir: string;
  timeoutMs: number;
  isBlank: boolean;
}

/** Returns a function that waits until no request has been under way for a moment. */
function listen(page: Page, origin: string, visit: Visit): () => Promise<void> {
  const note = (list: string[], text: string) => {
    // Without the port, the same words come from every start of the app.
    const line = clip(printable(text).replaceAll(origin, ''), 500);
    if (list.length < MOST_NOTES && !list.includes(line)) list.push(line);
  };
  const isOwn = (url: string) => url.startsWith(`${origin}/`);
  page.on('pageerror', ({ name, message }) => note(visit.errors, `${name ? `${name}: ` : ''}${message}`));
  page.on('console', (message) => /error|warning/.test(message.type()) && note(visit.console, message.text()));
  page.on(
    'framenavigated',
    (frame) => frame === page.mainFrame() && isOwn(frame.url()) && note(visit.pages, frame.url()),
  );
  page.on('requestfailed', (request) =>
    note(visit.failedRequests, `${request.url()}: ${request.failure()?.errorText}`),
  );
  page.on('response', (response) => {
    const [status, url, type] = [response.status(), response.url(), response.request().resourceType()];
    if (status < 400 && type === 'script' && isOwn(url)) visit.scripts.push(new URL(url).pathname);
    if (status < 400 || url.endsWith('/favicon.ico')) return;
    note(visit.failedRequests, `${url}: ${status}`);
    // A script that does not compile throws nothing in the page.
    if (isOwn(url) && (type === 'script' || (type === 'document' && status >= 500)))
      note(visit.errors, `${url.replace(/\?.*/, '')} answers ${status}`);
  });

  let [open, last] = [0, Date.now()];
  const count = (by: number) => () => {
    [open, last] = [open + by, Date.now()];
  };
  page.on('request', count(1)).on('requestfinished', count(-1)).on('requestfailed', count(-1));
  return async () => {
    last = Date.now();
    for (const end = last + SETTLE_MS; Date.now() < end && (open > 0 || Date.now() < last + QUIET_MS); )
      await page.waitForTimeout(25);
  };
}

async function loadCheck(file: string): Promise<(page: Page) => Promise<unknown>> {
  const { default: check } = await import(pathToFileURL(path.resolve(file)).href);
  if (typeof check === 'function') return check;
  throw new Error('It has to export a function by default, as in: export default async (page) => { ... }');
}

function within<T>(ms: number, work: Promise<T>): Promise<T> {
  const late = new Error(`It did not end within ${formatDuration(ms)}.`);
  return Promise.race([work, new Promise<never>((_, reject) => setTimeout(reject, ms, late).unref())]);
}

async function visitOnce({ browser, url, dir, timeoutMs, isBlank }: Place, errand: Errand): Promise<Visit> {
  const visit = emptyVisit();
  const context = await browser.newContext({ baseURL: url, viewport: SIZES.desktop, reducedMotion: 'reduce' });
  if (isBlank) await context.route('**', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
  context.setDefaultTimeout(errand.patienceMs ?? PATIENCE_MS);
  context.setDefaultNavigationTimeout(timeoutMs);
  const page = await context.newPage();
  const settle = listen(page, new URL(url).origin, visit);
  const began = Date.now();
  try {
    visit.isUnloaded = true;
    const check = errand.check ? await loadCheck(errand.check) : () => page.goto(errand.page ?? url);
    visit.isUnloaded = false;
    await within(timeoutMs, Promise.resolve(check(page)));
    visit.ms = Date.now() - began;
    if (!page.isClosed()) await within(timeoutMs, settle());
  } catch (error) {
    visit.failure = clipMiddle(printable(messageOf(error)).trim(), 2000);
  }
  const isWorthSeeing = errand.picture && (!errand.isOld || visit.failure || visit.errors.length > 0);
  for (const [width, size] of isWorthSeeing && !isBlank && visit.pages.length > 0 ? Object.entries(SIZES) : []) {
    const name = `${errand.picture}-${width}.png`;
    const taking = page
      .setViewportSize(size)
      .then(() => page.screenshot({ path: path.join(dir, name), timeout: PATIENCE_MS }));
    // A page that hangs, or that the check has closed, has no picture.
    await within(PATIENCE_MS, taking).then(
      () => visit.screenshots.push(name),
      () => {},
    );
  }
  const result = structuredClone(visit);
  await context.close();
  return result;
}

/** A fault has to show twice: a development server may reload the page while it warms up. */
export async function runErrand(place: Place, errand: Errand): Promise<Visit> {
  const first = await visitOnce(place, errand);
  if (errand.isOnce || first.isUnloaded || (!first.failure && first.errors.length === 0)) return first;
  const second = await visitOnce(place, errand);
  // A check need not pass twice on one app: its first run may have left data behind.
  if (!first.failure) return { ...first, errors: second.failure ? first.errors : second.errors };
  return { ...second, isFlaky: !second.failure, errors: first.errors.length > 0 ? second.errors : [] };
}
