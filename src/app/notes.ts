import { memoryOf } from '../core/memory.ts';
import type { RunState } from '../core/state.ts';
import { readInbox } from '../store/inbox.ts';
import type { Project } from './project.ts';

/** What `ralph say` has left for agents to come: the notes that `last` has or hands on, then those that no run has taken. */
export function standingNotes({ stateDir }: Project, last: RunState | undefined): string[] {
  const waiting = readInbox(stateDir).flatMap(({ control }) => (control.kind === 'say' ? control.text : []));
  return [...(memoryOf(last).plans[0]?.notes ?? []), ...waiting];
}
