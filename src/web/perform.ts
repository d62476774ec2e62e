import { NotStarted, startDetached } from '../app/detach/index.ts';
import { once } from '../app/steering/once.ts';
import { steer } from '../app/steering/steer.ts';
import { status } from '../app/views/status.ts';
import type { Project } from '../config/project.ts';
import type { Reply, Request } from './api.ts';

export async function perform(project: Project, { requestId, title, ...request }: Request): Promise<Reply> {
  if (request.kind === 'start') return once(project, requestId, request, () => start(project, request.resume));
  const { message, warnings } = await steer(project, request, { requestId, title });
  // The page has a button for what comes next.
  return { message: message.replace(/ [A-Z][a-z ]+ with: ralph \w+$/, ''), warnings };
}

/** The command line is made here, of fixed words and the plan that the page shows. */
async function start(project: Project, resume = false): Promise<Reply> {
  const { plan } = await status(project);
  const planFlags = plan ? [`--prd=${plan}`] : [];
  const flags = resume ? ['--resume'] : planFlags;
  try {
    const { ending } = await startDetached(project, ['run', ...flags]);
    return { message: ending?.message ?? 'The run has started.', warnings: [] };
  } catch (error) {
    if (error instanceof NotStarted && error.exitCode === 0) return { message: error.message, warnings: [] };
    throw error;
  }
}
