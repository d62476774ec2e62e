import { report } from '../../app/views/report.ts';
import { usageError } from '../../core/errors.ts';
import { reportMarkdown } from '../../core/report-markdown.ts';
import { pageFor, print } from '../../tui/output.ts';
import { reportRows } from '../../tui/report.ts';
import { type Invocation, printJson } from '../context.ts';
import { rejoined } from '../rejoin.ts';

export async function showReport(invocation: Invocation<{ markdown?: boolean; prd?: string }>): Promise<void> {
  const { flags, json, project, projectName } = invocation;
  if (json && flags.markdown) {
    throw usageError('--json and --markdown do not go together.', 'Choose one.');
  }
  const found = await report(await rejoined(project()), { prd: flags.prd });
  if (json) printJson(found);
  else if (flags.markdown) process.stdout.write(reportMarkdown(found));
  else print(reportRows(found, pageFor(projectName), Date.now()));
}
