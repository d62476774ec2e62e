import { NotStarted, startDetached } from '../app/detach/index.ts';
import { editing } from '../app/edit-lock.ts';
import { discardKeptEdit } from '../app/steering/apply-edit.ts';
import { once } from '../app/steering/once.ts';
import { steer } from '../app/steering/steer.ts';
import { storySeen } from '../app/steering/story-seen.ts';
import { overview } from '../app/views/overview.ts';
import { status } from '../app/views/status.ts';
import type { Project } from '../config/project.ts';
import { usageError } from '../core/errors.ts';
import { PROMPT_STORY, TASK_STORY } from '../core/settings.ts';
import type { Reply, Request } from './api.ts';
import { withButtons } from './words.ts';

export function perform(project: Project, { requestId, ...asked }: Request): Promise<Reply> {
  return once(project, requestId, asked, async () => {
    const { message, warnings } = await carryOut(project, asked);
    return { message: withButtons(message), warnings: warnings.map(withButtons) };
  });
}

async function carryOut(project: Project, { title, ...request }: Request): Promise<Reply> {
  if (request.kind === 'start') return start(project, request.resume);
  if (request.kind === 'discard') {
    await editing(project, async () => discardKeptEdit(project, request.edit));
    return { message: 'Discarded the edit.', warnings: [] };
  }
  if (request.kind === 'retry' && request.allow) await checkAllowable(project, request.story, title, request.allow);
  return steer(project, request, { title });
}

/** The page cannot name a path of its own: only one that a guard has refused this story. */
async function checkAllowable(project: Project, id: string, title: string | undefined, paths: string[]) {
  const view = await overview(project, { ofLastRun: id === TASK_STORY || id === PROMPT_STORY });
  const { failure } = storySeen(project, view, id, title);
  const other = paths.find((path) => !failure?.allowable?.includes(path));
  if (other !== undefined)
    throw usageError(`The story's last attempt was not refused for ${other}.`, 'Look at the story again.');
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
