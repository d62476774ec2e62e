import { examine } from '../../app/doctor/index.ts';
import { line } from '../../core/line.ts';
import { plural } from '../../core/text.ts';
import { indented, lineRows } from '../../tui/lines.ts';
import { pageFor, print } from '../../tui/output.ts';
import { stack } from '../../tui/rows.ts';
import { type Invocation, printJson } from '../context.ts';

const TONES = { ok: 'good', warning: 'warning', problem: 'bad' } as const;

export async function doctor({ flags, json, project, projectName }: Invocation<{ prd?: string }>): Promise<number> {
  const checks = await examine(project, flags);
  const problems = checks.filter(({ status }) => status === 'problem').length;
  const { width, address } = pageFor(projectName);
  const rows = checks.flatMap(({ subject, status, text, remedy }) => [
    ...lineRows(line(TONES[status], `${subject}: ${text}`), width),
    ...(remedy ? indented(address(remedy), 2, { width }) : []),
  ]);
  const verdict =
    problems > 0
      ? `${plural(problems, 'problem')} to mend before a run.`
      : 'No problems. To run the gates: ralph check';
  if (json) printJson({ ok: problems === 0, checks });
  else print(stack(rows, lineRows(line('title', address(verdict)), width)));
  return problems > 0 ? 1 : 0;
}
