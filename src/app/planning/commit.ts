import fs from 'node:fs';
import path from 'node:path';
import { fromTop, gitOf, type Project } from '../../config/project.ts';
import { clipMiddle } from '../../core/text.ts';
import { withheldTokens } from '../../sys/forge-tokens.ts';
import type { Dialog } from './dialog.ts';

/** Offers to commit those of `paths` that have changes, and nothing else that the user has staged. Returns the commit. */
export async function offerCommit(
  project: Project,
  { paths, message }: { paths: string[]; message: string },
  dialog: Dialog,
): Promise<string | undefined> {
  const git = gitOf(project);
  // One skills folder is often a link to the other, and git knows a file only by its real place.
  const names = paths.flatMap((file) => fromTop(project, fs.realpathSync(path.resolve(project.root, file))) ?? []);
  if (!git || names.length === 0) return undefined;
  const literal = (name: string) => `:(literal)${name}`;
  const listing = ['status', '--porcelain', '-z', '--no-renames', '-uall'];
  const status = await git.fields([...listing, '--', ...names.map(literal)]);
  const changed = status.map((entry) => entry.slice(3));
  const what = changed.length === 1 ? changed[0] : `the ${changed.length} files that Ralph wrote`;
  if (changed.length === 0 || !(await dialog.confirm(`Commit ${what}?`))) return undefined;

  const files = changed.map(literal);
  const added = await git.try(['add', '--', ...files]);
  const { code, stdout, stderr } =
    added.code === 0
      ? await git.try(['commit', '--quiet', '--only', '-m', message, '--', ...files], {
          asUser: true,
          env: withheldTokens(),
        })
      : added;
  if (code === 0) {
    const commit = await git.text(['rev-parse', 'HEAD']);
    dialog.say('good', `Committed ${commit.slice(0, 7)}`);
    return commit;
  }
  await git.try(['reset', '--quiet', '--', ...files]);
  dialog.say('warning', 'git refused the commit. Nothing is lost: commit by hand.');
  dialog.say('output', clipMiddle(`${stdout}${stderr}`, 1000));
  return undefined;
}
