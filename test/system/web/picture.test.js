// With PICTURE=docs/images/page.png, this also writes the picture of the docs.
import { expect, onTestFinished, test } from 'vitest';
import { Machine } from '../../web/support.js';
import { card, launch, PHONE } from './browser.js';
import { SHOP } from './showcase.js';

const GAP = 24;

test('a run in full swing shows its block, its diffs and its report', async () => {
  const [machine, browser] = [new Machine(), await launch()];
  onTestFinished(() => Promise.all([browser.close(), machine.close()]));
  machine.project('shop', SHOP).run();
  const { link, origin } = await machine.serve();
  const page = await browser.newPage({ ...PHONE, deviceScaleFactor: 2 });
  page.setDefaultTimeout(120_000);
  const shots = [];
  const shoot = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    shots.push(await page.screenshot({ animations: 'disabled' }));
  };

  await page.goto(link);
  await page.getByText('Bash node --test').waitFor();
  await page.getByText('agent at work').waitFor();
  await page.getByText('US-003 is blocked: which payment provider?').waitFor();
  await shoot('light');

  await page.goto(`${origin}/#story=US-001`);
  await card(page, 'Diff').getByText('item.cents * item.count').waitFor();
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await shoot('dark');

  await page.goto(`${origin}/#tab=report`);
  const landed = card(page, 'Landed').getByRole('link');
  await landed.first().waitFor();
  expect(await landed.allInnerTexts()).toEqual(['Apply a discount code', 'Count each item in the total']);
  await shoot('light');

  if (process.env.PICTURE) await sideBySide(browser, shots, process.env.PICTURE);
});

async function sideBySide(browser, shots, path) {
  const { width, height } = PHONE.viewport;
  const viewport = { width: shots.length * (width + GAP) - GAP, height };
  const page = await browser.newPage({ viewport, deviceScaleFactor: 2 });
  const frame = `width:${width}px; border-radius:24px; outline:1px solid #8886; outline-offset:-1px`;
  const images = shots.map((shot) => `<img style="${frame}" src="data:image/png;base64,${shot.toString('base64')}">`);
  await page.setContent(`<body style="display:flex; gap:${GAP}px; margin:0">${images.join('')}`);
  await page.screenshot({ path, omitBackground: true });
}
