// One start of the app, with all its errands: `node browser-session.js DIR`. It is run like a gate, so it ends like one.
import fs from 'node:fs';
import type { Errand, Obstacle, Visit } from '../core/browser.ts';
import { formatDuration, SECOND } from '../core/duration.ts';
import { clipMiddle, printable } from '../core/text.ts';
import { namesIn, readText } from '../sys/files.ts';
import { Excerpt } from '../sys/output.ts';
import { packageFile } from '../sys/package.ts';
import { type SuperviseOptions, supervise } from '../sys/supervise.ts';
import { isTaken, startApp } from './app.ts';
import { emptyVisit, filesOf, type LookRequest } from './request.ts';

const dir = process.argv[2] ?? '';
const files = filesOf(dir);
const { app, errands, orBlank }: LookRequest = JSON.parse(fs.readFileSync(files.request, 'utf8'));
const save = (index: number, visit: Visit) => fs.writeFileSync(files.visit(index), JSON.stringify(visit));

async function run(options: Omit<SuperviseOptions, 'cwd'>) {
  const excerpt = new Excerpt(16 * 1024);
  const exit = await supervise({ ...options, cwd: process.cwd(), onOutput: (chunk) => excerpt.push(chunk) }).done;
  return { ...exit, output: clipMiddle(printable(excerpt.text()).trim(), 3000) };
}

/** A check that ends its process, or never yields, fails. The others go on in a new process. */
async function runChecks(url: string, isBlank: boolean): Promise<void> {
  const next = () => errands.findIndex(({ isSpec }, index) => !isSpec && !fs.existsSync(files.visit(index)));
  // A check may be tried twice, and the browser has to start.
  const limitMs = 2 * app.timeoutMs + 15 * SECOND;
  while (next() >= 0) {
    const stalled = new AbortController();
    let [current, since] = [next(), Date.now()];
    const watchdog = setInterval(() => {
      if (next() !== current) [current, since] = [next(), Date.now()];
      if (Date.now() > since + limitMs) stalled.abort();
    }, SECOND);
    const args = [packageFile('dist', 'browser-visitor.js'), dir, url, String(current), ...(isBlank ? ['blank'] : [])];
    const { output } = await run({ command: process.execPath, args, signal: stalled.signal });
    clearInterval(watchdog);
    if (next() < 0 || namesIn(dir).includes('obstacle.json')) return;
    const what = stalled.signal.aborted
      ? `It did not end within ${formatDuration(app.timeoutMs)}.`
      : 'It ended its process.';
    save(next(), emptyVisit({ failure: `${what}\n${output}`.trim() }));
  }
}

async function runSpec({ check = '', isOnce }: Errand, url: string): Promise<Visit> {
  const pattern = check.replace(/[^\w/]/g, '\\$&');
  const { code, output } = await run({
    command: 'npx',
    args: ['--no-install', 'playwright', 'test', pattern, '--reporter=line', `--retries=${isOnce ? 0 : 1}`],
    env: { BASE_URL: url, PLAYWRIGHT_TEST_BASE_URL: url, PORT: new URL(url).port },
    timeoutMs: 10 * app.timeoutMs,
  });
  const hasRun = /^ *\d+ (?:passed|failed|flaky)/m.test(output);
  const failure = code === 0 && hasRun ? undefined : output;
  return emptyVisit({ failure, isUnloaded: !hasRun, isFlaky: /^ *\d+ flaky/m.test(output), pages: ['/'] });
}

const configFile =
  errands.some(({ isSpec }) => isSpec) && namesIn('.').find((name) => name.startsWith('playwright.config.'));
const config = (configFile && readText(configFile)) || '';
// The project's Playwright would test whatever answers at an address of its own.
for (const [address] of config.matchAll(/(?:localhost|127\.0\.0\.1):\d{2,5}/g)) {
  if (!(await isTaken(`http://${address}`))) continue;
  const text = `another server already answers at ${address}, which ${configFile} names`;
  fs.writeFileSync(
    files.obstacle,
    JSON.stringify({ cause: 'address', text, remedy: 'Stop that server.' } satisfies Obstacle),
  );
  process.exit(0);
}

const { url, obstacle, stop } = await startApp(app);
const isBlank = obstacle?.cause === 'app' && orBlank === true;
if (obstacle && !isBlank) fs.writeFileSync(files.obstacle, JSON.stringify(obstacle));
else {
  await runChecks(url, isBlank);
  // The project's Playwright then starts the app itself.
  if (config.includes('webServer')) await stop();
  for (const [index, errand] of errands.entries()) if (errand.isSpec) save(index, await runSpec(errand, url));
}
await stop();
