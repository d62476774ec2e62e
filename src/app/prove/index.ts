// Tests the tests of any branch, or of uncommitted work. It needs no plan and no agent.
import path from 'node:path';
import { prove } from '../../checks/index.ts';
import { loadConfig } from '../../config/index.ts';
import type { Project, Repo } from '../../config/project.ts';
import type { Version } from '../../core/check.ts';
import { RalphError, usageError } from '../../core/errors.ts';
import type { Proof } from '../../core/proof.ts';
import type { RunOptions } from '../../core/settings.ts';
import { CommitFiles, newObjectCache } from '../../git/commit-files.ts';
import { Git } from '../../git/git.ts';
import { copiesOf } from '../../loop/copies.ts';
import { locatePlan, readPlanFile } from '../../plan-store/plans.ts';
import { makePrivateDir } from '../../sys/files.ts';
import { decodeExact } from '../../sys/text.ts';
import { openWorkspaces } from '../../workspace/index.ts';
import { withTemporaryState } from '../../workspace/worktree/temporary.ts';
import { projectGates } from '../gates.ts';
import { createScope } from '../run/scope.ts';
import { settle } from '../run/settings.ts';
import { type Range, readRange } from './range.ts';

export interface ProveOptions extends Pick<RunOptions, 'gateTimeout' | 'sandbox'> {
  /** In place of the project's gates. */
  testCommand?: string;
  /** Default: what the default branch does not have, with the uncommitted work. */
  range?: string;
  refactoring?: boolean;
  signal: AbortSignal;
  onProgress(text: string): void;
}

export type Proved = Proof & Range;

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

export async function proveRange(project: Project, options: ProveOptions): Promise<Proved> {
  const { repo, root } = project;
  const { gateTimeout, sandbox, signal, onProgress } = options;
  if (!repo)
    throw new RalphError('repository', 'Outside git, nothing tells the work from what was there before.', {
      next: 'Run it in a repository.',
    });
  const config = await loadConfig(root);
  // A plan only adds gates here, so trouble with it is no reason to stop.
  const plan = await locatePlan(project, {})
    .then((file) => (file === undefined ? undefined : readPlanFile(project, file)))
    .catch(() => undefined);
  const asked = options.testCommand;
  const gates = asked ? [{ name: 'test', command: asked }] : projectGates(root, config, plan);
  const { settings } = settle(project, config, { task: 'prove', gateTimeout, sandbox });

  return withTemporaryState(project, async (scratch) => {
    const range = await readRange(repo, scratch.stateDir, options.range);
    const commits = await readCommits(repo, root, range);
    if (commits.paths.length === 0)
      throw usageError('There is no change to prove.', 'Name the commits, as in: ralph prove HEAD~1..HEAD');
    const scope = createScope({ project: scratch, config, settings, run: 'prove', emit() {} });
    makePrivateDir(path.dirname(scope.logFile('prove')));
    const workspace = (await openWorkspaces(scratch, scope, {})).checkout();
    const job = { run: 'prove', story: '', settings, slot: 0, sequence: 0, gates: [], green: [], baselines: {} };
    const proof = await prove({
      ...{ ...commits, gates, signal, onProgress },
      testGlobs: settings.testGlobs,
      criteria: [],
      citations: [],
      isRefactoring: options.refactoring ?? false,
      withCopy: copiesOf({ services: scope, workspace, job, signal }, range.work),
    });
    if (gates.length === 0 && proof.level === 'none')
      throw new RalphError('config', `No command that runs tests is configured or detected in ${root}.`, {
        next: 'Name one, as in: ralph prove --test-command "make test"',
      });
    return { ...proof, ...range };
  });
}
