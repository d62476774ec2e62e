import { status } from '../../app/views/status.ts';
import { pageFor, print } from '../../tui/output.ts';
import { statusRows } from '../../tui/status.ts';
import { type Invocation, printJson } from '../context.ts';
import { rejoined } from '../rejoin.ts';

export async function showStatus({ flags, json, project, projectName }: Invocation<{ prd?: string }>): Promise<void> {
  const found = await status(await rejoined(project()), { prd: flags.prd });
  if (json) printJson(found);
  else print(statusRows(found, pageFor(projectName), Date.now()));
}
