import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { launch, PHONE } from '../web/browser.js';
import { ADD_BUTTON, ADD_CHECK, check, component, installPackages, sees, VITE_APP, VITE_START } from './apps.js';
import { promptsOf, shownOf, site } from './support.js';

const APP = 'src/App.jsx';
const COUNT = '<p>{tasks.length} open</p>';

test('a Vite and React app: a good story, a broken one, and one that breaks an earlier check', {
  timeout: 400_000,
}, async () => {
  const p = site(
    {
      S1: [{ [APP]: component(ADD_BUTTON), 'checks/add.mjs': ADD_CHECK, cite: 'checks/add.mjs' }],
      S2: [
        {
          [APP]: component(`${ADD_BUTTON}<p>{task.length} open</p>`),
          'checks/count.mjs': check(sees('1 open')),
          cite: 'checks/count.mjs',
        },
        { [APP]: component(`<button>Add</button>${COUNT}`), cite: 'checks/count.mjs' },
        { [APP]: component(ADD_BUTTON + COUNT), cite: 'checks/count.mjs' },
      ],
    },
    { app: { start: VITE_START }, files: VITE_APP },
  );
  installPackages(p);
  await p.exits(0, 'run');
  const [, second, third] = promptsOf(p, 'S2');
  expect(second).toContain('task is not defined');
  expect(third).toContain("an earlier story's browser check checks/add.mjs fails");
  expect(
    fs.statSync(/\S*\/\S+after-phone\.png/.exec(third.replaceAll(p.root, '.'))[0].replace(/^\./, p.root)).size,
  ).toBeGreaterThan(1000);
  const [first, later] = [await shownOf(p), await shownOf(p, 'S2')];
  expect([first.level, later.level, p.calls('review'), p.changes(), p.survivors()]).toEqual([
    'shown',
    'shown',
    [],
    [],
    [],
  ]);
  expect((await p.ralph('report')).out).toContain(first.screenshots[0]);

  const { seen } = p.start(['serve', '--listen', '127.0.0.1:0']);
  await p.until(() => /token=\S+/.test(seen.out));
  const [link] = /http\S+token=\S+/.exec(seen.out);
  const browser = await launch();
  onTestFinished(() => browser.close());
  const page = await (await browser.newContext(PHONE)).newPage();
  await page.goto(link);
  await page.getByRole('link', { name: 'Report' }).first().click();
  const after = page.getByRole('img', { name: 'After: checks-add, phone' });
  await after.scrollIntoViewIfNeeded();
  await expect.poll(() => after.evaluate((image) => image.naturalWidth), { timeout: 10_000 }).toBe(390);
  if (process.env.PICTURES) await page.screenshot({ path: `${process.env.PICTURES}/report.png`, fullPage: true });
  await after.click();
  expect((await page.getByRole('dialog').getByRole('img').boundingBox()).width).toBe(390);
  if (process.env.PICTURES) await page.screenshot({ path: `${process.env.PICTURES}/large.png` });

  const address = new URL(await after.first().getAttribute('src'), link);
  expect((await fetch(address)).ok).toBe(false);
  address.searchParams.set('file', p.at('notes.txt'));
  expect((await page.request.get(address.href)).status()).toBe(404);
});

test('a script that does not compile fails the attempt, with nothing cited', async () => {
  const p = site({ S1: [{ [APP]: component('<p>') }] }, { app: { start: VITE_START }, files: VITE_APP });
  installPackages(p);
  expect(await p.exits(1, 'run', '--max-attempts', '1')).toContain('/src/App.jsx answers 500');
});
