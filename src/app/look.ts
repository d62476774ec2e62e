// Looks at the uncommitted work in a browser, as a run does after the gates.
import fs from 'node:fs';
import path from 'node:path';
import { checkInBrowser } from '../checks/index.ts';
import { loadConfig } from '../config/index.ts';
import { fromRoot, type Project } from '../config/project.ts';
import type { Seen } from '../core/browser.ts';
import { RalphError, usageError } from '../core/errors.ts';
import { Git } from '../git/git.ts';
import { browserChecksIn } from '../git/log.ts';
import { type CommitsOptions, withCommits } from './prove/commits.ts';

export async function lookAtCheckout(
  project: Project,
  files: readonly string[],
  options: CommitsOptions,
): Promise<Seen> {
  const config = await loadConfig(project.root);
  const { app } = config;
  if (!app)
    throw new RalphError('config', 'The config names no app to look at.', {
      next: 'The user can add one to .ralph/config.yaml, as in: app: { start: npm run dev }',
    });
  const cited = files.map((file) => fromRoot(project, file));
  const missing = cited.find((file) => !fs.existsSync(path.join(project.root, file)));
  if (missing) throw usageError(`There is no file ${missing}.`, 'Name a check, such as checks/add.mjs, or none.');
  // Only the latest look's screenshots are kept.
  const folder = path.join(project.stateDir, 'screenshots');
  fs.rmSync(folder, { recursive: true, force: true });
  return withCommits(project, config, { ...options, range: 'HEAD' }, async (commits, { base }) => {
    if (!base)
      throw new RalphError('repository', 'There is no commit to compare with.', { next: 'Make a first commit.' });
    const landed = await browserChecksIn(new Git(project.root), base);
    return checkInBrowser({ ...commits, app, cited, landed, folder, isAskedFor: true });
  });
}
