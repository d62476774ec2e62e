// Looks at the app in a copy of the project.
import fs from 'node:fs';
import path from 'node:path';
import type { Look, Obstacle, Visit } from '../core/browser.ts';
import type { WorkCopy } from '../core/check.ts';
import { isGreen } from '../core/gate.ts';
import { shellQuote } from '../core/text.ts';
import { makePrivateDir, readJson } from '../sys/files.ts';
import { packageFile } from '../sys/package.ts';
import { oneAtATime } from '../sys/queue.ts';
import { maskData } from '../sys/secrets/mask.ts';
import { findBrowser, NO_BROWSER } from './installed.ts';
import { filesOf, type LookRequest } from './request.ts';

/** Stories take turns at an address that is fixed. */
const inTurn = oneAtATime();

/** The screenshots are moved to `folder`. */
export async function look(copy: WorkCopy, request: Omit<LookRequest, 'browser'>, folder: string): Promise<Look> {
  const browser = findBrowser();
  if (!browser) return { obstacle: NO_BROWSER, visits: [] };
  // Development servers do not watch that folder, and a sandbox lets gates write there.
  const parent = path.join(copy.root, 'node_modules');
  fs.mkdirSync(parent, { recursive: true });
  const dir = fs.mkdtempSync(path.join(parent, '.ralph-look-'));
  const files = filesOf(dir);
  fs.writeFileSync(files.request, JSON.stringify({ ...request, browser }));
  const command = [process.execPath, packageFile('dist', 'browser-session.js'), dir].map(shellQuote).join(' ');
  const run = () => copy.run({ name: 'browser', command }, { env: {} });
  const result = await (request.app.url && !/\$\{?PORT/.test(request.app.url) ? inTurn(run) : run());

  function keep(name: string): string[] {
    const [from, to] = [path.join(dir, path.basename(name)), path.join(makePrivateDir(folder), path.basename(name))];
    if (!fs.lstatSync(from, { throwIfNoEntry: false })?.isFile()) return [];
    fs.copyFileSync(from, to);
    return [to];
  }
  const visits = request.errands.flatMap((_, index) => readJson<Visit>(files.visit(index)) ?? []);
  const broken: Obstacle | undefined =
    isGreen(result) && visits.length === request.errands.length
      ? undefined
      : {
          cause: 'browser',
          text: 'the look at the app did not finish',
          output: result.output,
          remedy: 'Try it with: ralph look',
        };
  const obstacle = readJson<Obstacle>(files.obstacle) ?? broken;
  const kept = visits.map((visit) => ({ ...maskData(visit), screenshots: visit.screenshots.flatMap(keep) }));
  fs.rmSync(dir, { recursive: true, force: true });
  return obstacle ? { obstacle: maskData(obstacle), visits: [] } : { visits: kept };
}
