import fs from 'node:fs';
import path from 'node:path';
import { clipMiddle, plural } from '../../core/text.ts';
import type { Dialog } from '../planning/dialog.ts';
import { fromTop, gitOf, type Project } from '../project.ts';

/** Offers to commit these files, and nothing else that the user has staged. Returns the commit. */
export async function offerCommit(project: Project, written: string[], dialog: Dialog): Promise<string | undefined> {
  const git = gitOf(project);
  if (!git) return undefined;
  const files: string[] = [];
  for (const file of written) {
    // One skills folder is often a link to the other, and git knows a file only by its real place.
    const name = fromTop(project, fs.realpathSync(path.join(project.root, file)));
    if (name && (await git.ask(['check-ignore', '--', name])) === undefined) files.push(`:(literal)${name}`);
  }
  if (files.length === 0 || !(await dialog.confirm(`Commit the ${plural(files.length, 'file')} that Ralph wrote?`))) {
    return undefined;
  }
  const added = await git.try(['add', '--', ...files]);
  const { code, stdout, stderr } =
    added.code === 0
      ? await git.try(['commit', '--quiet', '--only', '-m', 'chore: set up Ralph', '--', ...files], { asUser: true })
      : added;
  if (code === 0) {
    const commit = await git.text(['rev-parse', 'HEAD']);
    dialog.say('good', `Committed ${commit.slice(0, 7)}`);
    return commit;
  }
  await git.try(['reset', '--quiet', '--', ...files]);
  dialog.say('warning', 'git refused the commit. The files are written: commit them yourself.');
  dialog.say('output', clipMiddle(`${stdout}${stderr}`, 1000));
  return undefined;
}
