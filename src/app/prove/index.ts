// Tests the tests of any branch, or of uncommitted work. It needs no plan and no agent.
import { prove } from '../../checks/index.ts';
import { loadConfig } from '../../config/index.ts';
import type { Project } from '../../config/project.ts';
import { RalphError, usageError } from '../../core/errors.ts';
import type { Proof } from '../../core/proof.ts';
import { locatePlan, readPlanFile } from '../../plan-store/plans.ts';
import { projectGates } from '../gates.ts';
import { type CommitsOptions, withCommits } from './commits.ts';
import type { Range } from './range.ts';

export interface ProveOptions extends CommitsOptions {
  /** In place of the project's gates. */
  testCommand?: string;
  refactoring?: boolean;
  onProgress(text: string): void;
}

export async function proveRange(project: Project, options: ProveOptions): Promise<Proof & Range> {
  const { root } = project;
  const { testCommand, refactoring = false, onProgress } = options;
  const config = await loadConfig(root);
  // A plan only adds gates here, so trouble with it is no reason to stop.
  const plan = await locatePlan(project, {})
    .then((file) => (file === undefined ? undefined : readPlanFile(project, file)))
    .catch(() => undefined);
  const gates = testCommand ? [{ name: 'test', command: testCommand }] : projectGates(root, config, plan);

  return withCommits(project, config, options, async (commits, range) => {
    if (commits.paths.length === 0)
      throw usageError('There is no change to prove.', 'Name the commits, as in: ralph prove HEAD~1..HEAD');
    const proof = await prove({
      ...{ ...commits, gates, onProgress },
      criteria: [],
      citations: [],
      isRefactoring: refactoring,
    });
    if (gates.length === 0 && proof.level === 'none')
      throw new RalphError('config', `No command that runs tests is configured or detected in ${root}.`, {
        next: 'Name one, as in: ralph prove --test-command "make test"',
      });
    return { ...proof, ...range };
  });
}
