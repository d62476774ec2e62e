import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { ADD_CHECK, ADD_FORM, check, html, installPackages, sees, server } from './apps.js';
import { promptsOf, shownOf, site } from './support.js';

const ADDS = { 'page.html': html(ADD_FORM), 'checks/add.mjs': ADD_CHECK, cite: 'checks/add.mjs' };
const ONCE = ['run', '--max-attempts', '1'];

test('a server-rendered app: a broken story, a good one, and one that breaks an earlier check', async () => {
  const broken = {
    ...ADDS,
    'page.html': html(
      '<button>Add</button><img src="http://127.0.0.1:1/logo.png"><script>console.error("no form")</script>',
    ),
  };
  const p = site({ S1: [broken, ADDS], S2: [{ 'page.html': html('<p>Help</p>') }] });
  const out = await p.exits(1, 'run', '--max-attempts', '2');
  expect(promptsOf(p, 'S1')[1]).toMatch(/New task[\s\S]*no form[\s\S]*logo\.png[\s\S]*after-phone\.png/);
  expect(out).toContain("an earlier story's browser check checks/add.mjs fails");
  expect([p.landed(), (await shownOf(p)).criteria.map(({ by }) => by)]).toEqual([
    ['S1'],
    ['browser: checks/add.mjs', 'browser: checks/add.mjs'],
  ]);
});

test('parallel stories each see their own app, inside the sandbox', async () => {
  const own = (n) => [
    { [`part${n}.html`]: `<p>Part ${n}</p>`, [`checks/${n}.mjs`]: check(sees(`Part ${n}`)), cite: `checks/${n}.mjs` },
  ];
  const parts =
    "require('node:fs').readdirSync('.').filter((name) => name.startsWith('part')).map((name) => require('node:fs').readFileSync(name)).join('')";
  const p = site(
    { S1: own(1), S2: own(2) },
    { files: { 'server.js': server().replace("page.replace('TASKS', ", `page.replace('TASKS', ${parts} + `) } },
  );
  p.commit({ '.ralph/config.yaml': `${p.read('.ralph/config.yaml')}sandbox: { writable: [${p.dir}] }\n` });
  await p.exits(0, ...ONCE, '--parallel', '2', '--sandbox');
  expect([(await shownOf(p)).level, (await shownOf(p, 'S2')).level]).toEqual(['shown', 'shown']);
});

test.each([
  ['passes without the work', check(sees('Tasks')), 'also passes without the work'],
  [
    'reads the source',
    "import fs from 'node:fs';\nexport default async (page) => { await page.goto('/'); if (!fs.readFileSync('page.html', 'utf8').includes('Add')) throw 1; };\n",
    'reads files',
  ],
])('a check that %s shows nothing', async (_, text, why) => {
  const p = site({ S1: [{ ...ADDS, 'checks/add.mjs': text }] });
  await p.exits(0, ...ONCE, '--max-iterations', '1');
  expect(p.calls('review')[0].prompt).toContain(why);
  expect((await shownOf(p)).criteria.map(({ state }) => state)).toEqual(['not-shown', 'not-shown']);
});

test.each([
  ['ends its process', 'process.exit(0);', 'It ended its process'],
  ['never ends', 'await new Promise(() => {});', 'did not end within 3s'],
])('a check that %s fails', async (_, body, said) => {
  const p = site(
    { S1: [{ ...ADDS, 'checks/add.mjs': check(body) }] },
    { app: { start: 'node server.js', timeout: '3s' } },
  );
  expect(await p.exits(1, ...ONCE)).toContain(said);
  expect(p.survivors()).toEqual([]);
});

test('an error that the base has too fails nothing, and a change to an earlier check needs a review', async () => {
  const noise = '<script>throw new Error("no analytics for " + Date.now())</script>';
  const turns = { S1: [{ ...ADDS, 'page.html': html(ADD_FORM + noise) }], S2: [{ 'checks/add.mjs': check('') }] };
  const p = site(turns, { files: { 'page.html': html(noise) } });
  await p.exits(0, ...ONCE);
  expect(p.calls('review').map(({ story }) => story)).toEqual(['S2']);
  expect(p.calls('review')[0].prompt).toContain("an earlier story's browser check was changed");
});

test.each([
  ['exits', { start: 'echo no database; exit 3' }, /ended \(exit 3\)[\s\S]*no database/],
  ['never answers', { start: 'echo warming up; sleep 60', timeout: '1s' }, /did not answer within 1s[\s\S]*warming up/],
  [
    'ignores PORT',
    { start: 'echo on http://localhost:5173; sleep 60', timeout: '1s' },
    /but names localhost:5173[\s\S]*Pass \$PORT/,
  ],
  ['answers 500', { start: 'echo CRASH >page.html; echo oops; node server.js' }, /answers 500[\s\S]*oops/],
])('an app that %s is reported before the first story', async (_, app, said) => {
  const p = site({ S1: [ADDS] }, { app });
  const [opening] = (await p.exits(0, ...ONCE)).split('S1 Part 1');
  expect(opening).toMatch(said);
  expect([(await shownOf(p)).level, p.survivors()]).toEqual(['none', []]);
});

test('work that keeps the app from starting fails', async () => {
  const p = site({ S1: [{ 'server.js': 'listen(' }] });
  await p.exits(1, 'run', '--max-attempts', '2');
  expect(promptsOf(p, 'S1')[1]).toMatch(/with this work, the app ended[\s\S]*SyntaxError/);
});

test("a server of the user's is never taken for the work's", async () => {
  let requests = 0;
  const mine = http.createServer((_, response) => response.end(`<button>Add</button> New task ${++requests}`));
  await once(mine.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => mine.close());
  const { port } = mine.address();
  const p = site(
    { S1: [ADDS] },
    { app: { start: 'node server.js', url: `127.0.0.1:${port}` }, files: { 'server.js': server(port) } },
  );
  expect(await p.exits(0, ...ONCE)).toContain('another server already answers');
  expect([(await shownOf(p)).level, requests]).toEqual(['none', 0]);
});

test('without a browser, the run and the doctor say how to get one', async () => {
  const p = site({ S1: [ADDS] }, { env: { CHROME_PATH: '/no/chrome' } });
  expect(await p.exits(0, ...ONCE)).toContain('apt install chromium');
  expect((await shownOf(p)).criteria[1].state).toBe('not-shown');
  expect((await p.ralph('doctor')).out).toContain('apt install chromium');
});

test('the app and the browser end with a killed run', async () => {
  const hangs = check(
    "(await import('node:fs')).writeFileSync(process.env.SCRATCH + '/stalled.flag', ''); await new Promise(() => {});",
  );
  const p = site({ S1: [{ ...ADDS, 'checks/add.mjs': hangs }] });
  await p.interrupt('SIGKILL');
  await expect.poll(() => p.survivors(), { timeout: 20_000 }).toEqual([]);
});

test('`ralph look` runs what a run would', async () => {
  const p = site({ S1: [] });
  p.writeAll({ 'checks/add.mjs': ADD_CHECK });
  expect(await p.exits(1, 'look', 'checks/add.mjs')).toContain('the browser check checks/add.mjs fails');
  p.write('page.html', html(ADD_FORM));
  expect(await p.exits(0, 'look', 'checks/add.mjs')).toMatch(
    /passes, and fails without the work[\s\S]*after-phone\.png/,
  );
  expect(await p.exits(2, 'look', 'checks/none.mjs')).toContain('There is no file');
  expect(p.changes()).toEqual([' M page.html', '?? checks/']);
});

test("the project's own Playwright test can be cited", async () => {
  const spec = `import { test } from '@playwright/test';\ntest('adds', ${ADD_CHECK.replace('export default async (page)', 'async ({ page })').replace(/;\n$/, '')});\n`;
  const files = {
    '.gitignore': 'node_modules\ntest-results\n',
    'package.json': '{}',
    'playwright.config.js':
      "module.exports = { use: { launchOptions: { executablePath: '/usr/bin/chromium' }, actionTimeout: 1500 } };\n",
  };
  const p = site(
    { S1: [{ 'page.html': html(ADD_FORM), 'e2e/add.spec.js': spec, cite: 'e2e/add.spec.js' }] },
    { files },
  );
  installPackages(p);
  await p.exits(0, ...ONCE);
  expect((await shownOf(p)).criteria[0].by).toBe('browser: e2e/add.spec.js');
});

test('a check speaks for no server code beside it, and a screen that is cited stays the product', async () => {
  const turns = {
    S1: [{ ...ADDS, 'billing.js': 'exports.due = (sum) => sum * 2;\n' }],
    S2: [{ 'Help.jsx': 'export const Help = () => <p />;\n', cite: 'Help.jsx' }],
  };
  const p = site({ S1: turns.S1 });
  await p.exits(0, ...ONCE);
  const { level, unnoticed } = await shownOf(p);
  expect([level, unnoticed.map(({ path }) => path)]).toEqual(['partial', ['billing.js']]);
  const blind = site({ S1: turns.S2 }, { env: { CHROME_PATH: '/no/chrome' } });
  await blind.exits(0, ...ONCE);
  expect((await shownOf(blind)).level).toBe('none');
});
