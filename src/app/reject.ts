import { RalphError } from '../core/errors.ts';
import type { StoryRecord } from '../core/state.ts';
import type { Overview } from './overview.ts';
import type { Project } from './project.ts';

export async function rejectBetweenRuns(_p: Project, _v: Overview, _s: StoryRecord, _r: string): Promise<string> {
  throw new RalphError('usage', 'Rejecting is not built yet.', { next: 'Use git revert.' });
}
