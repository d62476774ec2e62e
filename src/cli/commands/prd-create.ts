import path from 'node:path';
import { createPrd } from '../../app/planning/create.ts';
import { type AgentOptions, openPlanner } from '../../app/planning/planner.ts';
import { shellQuote } from '../../core/text.ts';
import { type Invocation, printJson } from '../context.ts';
import { suggest, withDialog } from '../dialog.ts';

export async function prdCreate(invocation: Invocation<AgentOptions & { yes?: boolean }>): Promise<number> {
  const [name = '', ...words] = invocation.args;
  const project = await invocation.project();
  return withDialog(invocation, async (dialog) => {
    const planner = await openPlanner(project, invocation.flags, dialog);
    const created = await createPrd(planner, { name, description: words.join(' ') });
    const file = path.relative(project.cwd, path.join(project.root, created.file));
    suggest(dialog, invocation, 'Read it and correct it. Then:', `ralph prd convert ${shellQuote(file)}`);
    if (invocation.json) printJson(created);
    return 0;
  });
}
