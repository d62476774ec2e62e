// Gives a command two commits, and copies of them to run things in.
import path from 'node:path';
import type { Project, Repo } from '../../config/project.ts';
import type { BrowserInput, Version } from '../../core/check.ts';
import type { Config } from '../../core/config.ts';
import { RalphError } from '../../core/errors.ts';
import type { RunOptions } from '../../core/settings.ts';
import { CommitFiles, newObjectCache } from '../../git/commit-files.ts';
import { Git } from '../../git/git.ts';
import { copiesOf } from '../../loop/copies.ts';
import { makePrivateDir } from '../../sys/files.ts';
import { decodeExact } from '../../sys/text.ts';
import { openWorkspaces } from '../../workspace/index.ts';
import { withTemporaryState } from '../../workspace/worktree/temporary.ts';
import { createScope } from '../run/scope.ts';
import { settle } from '../run/settings.ts';
import { learnSecrets } from '../secrets.ts';
import { type Range, readRange } from './range.ts';

export interface CommitsOptions extends Pick<RunOptions, 'gateTimeout' | 'sandbox'> {
  /** Default: what the default branch does not have, with the uncommitted work. */
  range?: string;
  signal: AbortSignal;
}

export type Commits = Pick<BrowserInput, 'base' | 'work' | 'paths' | 'withCopy' | 'testGlobs' | 'signal'>;

async function readCommits({ top }: Repo, root: string, range: Range) {
  const [git, cache] = [new Git(top), newObjectCache()];
  const fromRoot = (name: string) => path.relative(root, path.join(top, name));
  const fromTop = (file: string) => path.relative(top, path.join(root, file));
  const versionOf = (commit: string): Version => {
    const files = new CommitFiles(git, commit, cache);
    return {
      commit,
      read(file) {
        const bytes = files.read(fromTop(file));
        return bytes && decodeExact(bytes);
      },
      list: (dir) => files.list(fromTop(dir)),
      paths: async () => (await git.fields(['ls-tree', '-r', '-z', '--name-only', commit])).map(fromRoot),
    };
  };
  const base = range.base ?? (await git.text(['mktree'], { input: '' }));
  const changed = await git.fields(['diff-tree', '-r', '-z', '--name-only', base, range.work]);
  return { base: versionOf(base), work: versionOf(range.work), paths: changed.map(fromRoot) };
}

export async function withCommits<T>(
  project: Project,
  config: Config,
  { range: asked, gateTimeout, sandbox, signal }: CommitsOptions,
  use: (commits: Commits, range: Range) => Promise<T>,
): Promise<T> {
  const { repo, root } = project;
  if (!repo)
    throw new RalphError('repository', 'Outside git, nothing tells the work from what was there before.', {
      next: 'Run it in a repository.',
    });
  await learnSecrets(project, config);
  const { settings } = await settle(project, config, { task: 'prove', gateTimeout, sandbox });
  return withTemporaryState(project, async (scratch) => {
    const range = await readRange(repo, scratch.stateDir, asked);
    const scope = createScope({ project: scratch, config, settings, run: 'prove', emit() {} });
    makePrivateDir(path.dirname(scope.logFile('prove')));
    const workspace = (await openWorkspaces(scratch, scope, {})).checkout();
    const job = { run: 'prove', settings, slot: 0, sequence: 0, gates: [], green: [], baselines: {} };
    const withCopy = copiesOf({ services: scope, workspace, job, signal });
    return use({ ...(await readCommits(repo, root, range)), withCopy, testGlobs: settings.testGlobs, signal }, range);
  });
}
