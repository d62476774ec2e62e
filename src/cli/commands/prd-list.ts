import { type ListedPlan, listPlans } from '../../app/planning/list.ts';
import { line } from '../../core/line.ts';
import { indented, lineRows } from '../../tui/lines.ts';
import { pageFor, print } from '../../tui/output.ts';
import { hang, span, stack } from '../../tui/rows.ts';
import { type Invocation, printJson } from '../context.ts';

export async function prdList({ json, project, projectName }: Invocation): Promise<void> {
  const plans = await listPlans(await project());
  if (json) return printJson({ plans });
  const { width, address } = pageFor(projectName);
  const rows = plans.flatMap((plan) => [
    ...hang([span(plan.isDefault ? '* ' : '  ')], plan.file, { width, style: 'bold' }),
    ...('problem' in plan
      ? indented(plan.problem, 4, { width, style: 'yellow' })
      : indented(`${plan.done}/${plan.total} done${plan.branch ? `, on ${plan.branch}` : ''}`, 4, { width })),
  ]);
  print(stack(rows, lineRows(line('quiet', address(advice(plans))), width)));
}

function advice(plans: ListedPlan[]): string {
  if (plans.length === 0) return 'There is no plan here. Write one with: ralph prd create NAME';
  if (!plans.some(({ isDefault }) => isDefault)) return 'Choose one with: ralph run --prd FILE';
  return `* is what \`ralph run\` takes.${plans.length > 1 ? ' Choose another with --prd FILE.' : ''}`;
}
