import fs from 'node:fs';
import path from 'node:path';
import { loadConfig } from '../../config/index.ts';
import { fromTop, gitOf, type Project } from '../../config/project.ts';
import { ownWordings } from '../../core/commit-message.ts';
import { clipMiddle } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { recentSubjects } from '../../git/log.ts';
import type { ExecResult } from '../../sys/exec.ts';
import { withheldTokens } from '../../sys/forge-tokens.ts';
import { withScratchDir } from '../../sys/scratch.ts';
import type { Dialog } from './dialog.ts';

/** With the first of the messages that the hooks accept. A refusal that is not about the message stands. */
async function commitAs(git: Git, [first = '', ...others]: string[], files: string[]): Promise<ExecResult> {
  const options = { asUser: true, env: withheldTokens() };
  const commit = (message: string) => git.try(['commit', '--quiet', '--only', '-m', message, '--', ...files], options);
  const result = await commit(first);
  if (result.code === 0) return result;
  const accepted = await withScratchDir(async (dir) => {
    const file = path.join(dir, 'COMMIT_EDITMSG');
    for (const message of [first, ...others]) {
      fs.writeFileSync(file, message);
      if ((await git.try(['hook', 'run', '--ignore-missing', 'commit-msg', '--', file], options)).code === 0)
        return message;
    }
    return first;
  });
  return accepted === first ? result : commit(accepted);
}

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
  const rules = { recent: await recentSubjects(git), template: (await loadConfig(project.root)).commitTemplate };
  const messages = ownWordings(message, rules);
  const { code, stdout, stderr } = added.code === 0 ? await commitAs(git, messages, files) : added;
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
