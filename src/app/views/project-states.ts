import { messageOf, RalphError } from '../../core/errors.ts';
import type { Status } from '../../core/views.ts';
import { rejoinFleet } from '../fleet.ts';
import { listProjects, openNamedProject, type RegisteredProject } from '../projects.ts';
import { status } from './status.ts';

/** A project that cannot be read has an error in place of its figures. */
export type ProjectState = RegisteredProject &
  (
    | (Pick<Status, 'branch' | 'total' | 'done' | 'run'> & { blocked: number })
    | { error: { message: string; next?: string } }
  );

async function stateOf(project: RegisteredProject): Promise<ProjectState> {
  try {
    const opened = await openNamedProject(project.name);
    await rejoinFleet(opened);
    const { branch, total, done, stories, run } = await status(opened);
    return { ...project, branch, total, done, blocked: stories.filter(({ state }) => state === 'blocked').length, run };
  } catch (error) {
    return {
      ...project,
      error: { message: messageOf(error), ...(error instanceof RalphError && { next: error.next }) },
    };
  }
}

/** Every registered project, with its state. */
export const projectStates = (): Promise<ProjectState[]> => Promise.all(listProjects().map(stateOf));
