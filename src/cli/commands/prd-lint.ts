import { reviewPlan } from '../../app/planning/lint.ts';
import { addressed } from '../../app/projects.ts';
import { line } from '../../core/line.ts';
import { plural } from '../../core/text.ts';
import { loadPlan } from '../../plan-store/plans.ts';
import { printLines } from '../../tui/output.ts';
import { type Handler, printJson } from '../context.ts';

export const prdLint: Handler<{ prd?: string }> = async ({ args, flags, json, project, projectName }) => {
  const plan = await loadPlan(await project(), { prd: args[0] ?? flags.prd });
  const { findings, warnings } = reviewPlan(plan);
  const summary = `${plan.file}: ${plural(plan.stories.length, 'story', 'stories')}, ${plural(findings.length, 'finding')}`;
  if (json) printJson({ file: plan.file, findings, warnings });
  else {
    printLines([
      ...findings.map(({ message }) => line('warning', addressed(message, projectName))),
      ...warnings.map((warning) => line('quiet', warning)),
      line(findings.length > 0 ? 'title' : 'good', summary),
    ]);
  }
  return findings.length > 0 ? 1 : 0;
};
