import { type Audited, audit } from '../../app/audit.ts';
import { isGreen } from '../../core/gate.ts';
import { type Line, line } from '../../core/line.ts';
import { gateLines } from '../../core/narrate.ts';
import type { RunOptions } from '../../core/settings.ts';
import { listOf, plural } from '../../core/text.ts';
import { entryRows } from '../../tui/entries.ts';
import { outputWidth, print } from '../../tui/output.ts';
import { type Handler, printJson } from '../context.ts';
import { interruptibly } from '../interrupt.ts';

function linesOf({ story, commit, holds, gates, unknown }: Audited): Line[] {
  const name = `${commit.slice(0, 7)} ${story}`;
  const passed = listOf(gates.map((gate) => (gate.status === 'flaky' ? `${gate.name} (flaky)` : gate.name)));
  const verdict = !holds
    ? line('bad', `${name} does not hold`)
    : passed
      ? line('good', `${name} holds: ${passed}`)
      : line('warning', `${name} landed without a gate`);
  const missing = `Not rerun, as the command is not known here: ${listOf(unknown)}. Give it with --verify-command, or the plan with --prd.`;
  return [
    verdict,
    ...gates.filter((gate) => !isGreen(gate)).flatMap(gateLines),
    ...(unknown.length > 0 ? [line('warning', missing)] : []),
  ];
}

function summaryOf(count: number, failed: string[]): string {
  if (failed.length > 0) return `${failed.length} of ${plural(count, 'commit')} did not hold: ${listOf(failed, 50)}`;
  return count > 0
    ? `${plural(count, 'commit')} audited, and none failed.`
    : 'No commit here has a Ralph-Story trailer.';
}

export const auditCommits: Handler<RunOptions> = ({ flags, args: [range], json, project }) =>
  interruptibly(async (signal) => {
    const say = (lines: Line[]) => json || print(entryRows({ lines, tag: [], pending: false }, outputWidth()));
    const commits = await audit(await project(), { ...flags, range, signal, onCommit: (one) => say(linesOf(one)) });
    const failed = commits.filter(({ holds }) => !holds).map(({ story }) => story);
    const ok = failed.length === 0 && !signal.aborted;
    if (json) printJson({ ok, commits });
    else if (ok || failed.length > 0) say([line('title', summaryOf(commits.length, failed))]);
    return ok ? 0 : 1;
  });
