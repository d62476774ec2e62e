import { addressed } from '../../app/projects.ts';
import { runProject } from '../../app/run/run.ts';
import type { Project } from '../../config/project.ts';
import type { Control } from '../../core/control.ts';
import { usageError } from '../../core/errors.ts';
import type { LiveEvent } from '../../core/events.ts';
import type { RunOptions } from '../../core/settings.ts';
import { printable } from '../../core/text.ts';
import { createPresenter } from '../../tui/presenter.ts';
import { type Handler, type Invocation, printJson } from '../context.ts';
import { interruptibly } from '../interrupt.ts';

type Flags = RunOptions & { tool?: string; dryRun?: boolean; detach?: boolean };

export const runPlan: Handler<Flags> = (invocation) => {
  const words = invocation.args.join(' ');
  if (!/^\d+$/.test(words)) return start(invocation, invocation.args.length > 0 ? { task: words } : {});
  if (Number(words) < 1)
    throw usageError('A run needs at least 1 iteration.', 'To see what it would do: ralph run --dry-run');
  return start(invocation, { maxIterations: invocation.flags.maxIterations ?? Number(words) });
};

export const runLoop: Handler<Flags> = (invocation) =>
  start(invocation, { loop: true, prompt: invocation.args.join(' ') || undefined });

async function start(invocation: Invocation<Flags>, more: RunOptions): Promise<number> {
  const { tool, dryRun, detach, ...flags } = invocation.flags;
  const options = { ...flags, engine: flags.engine ?? tool, ...more };
  if (detach && !dryRun) return (await import('./detach.ts')).detach(invocation);
  const project = await invocation.project();
  if (!dryRun) return runInForeground(project, options, invocation);

  const { preview } = await import('../../app/run/preview.ts');
  const next = await (options.issue || options.label
    ? (await import('../../app/issues/run.ts')).withPlanOfIssues(project, options, preview)
    : preview(project, options));
  if (invocation.json) printJson(next);
  else process.stdout.write(printable(next.prompt ?? `${next.message}\n`));
  return 0;
}

export async function runInForeground(
  project: Project,
  options: RunOptions,
  { json, projectName }: Pick<Invocation, 'json' | 'projectName'>,
): Promise<number> {
  const steer = (control: Control) =>
    void import('../../app/steering/steer.ts').then((app) => app.steer(project, control)).catch(() => {});
  const { show, ask, close } = createPresenter({ json, steer });
  const onEvent = (event: LiveEvent) =>
    show(event.type === 'run-ended' && event.next ? { ...event, next: addressed(event.next, projectName) } : event);
  try {
    return await interruptibly(
      async (signal) => (await runProject(project, options, { onEvent, signal, ask })).exitCode,
      close,
    );
  } finally {
    close();
  }
}
