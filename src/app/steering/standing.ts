import type { Project } from '../../config/project.ts';
import type { Amendment, Control } from '../../core/control.ts';
import { memoryOf } from '../../core/memory.ts';
import type { RunState } from '../../core/state.ts';
import { readInbox } from '../../store/inbox.ts';

/** What the user has asked for that is still to take effect. */
export interface Standing {
  /** For the agents to come. */
  notes: string[];
  /** Changes that wait until no agent has the plan. */
  amendments: Amendment[];
}

const isAmendment = (control: Control): control is Amendment =>
  ['add', 'done', 'reopen', 'split', 'reject', 'apply'].includes(control.kind);

/** What `last` has or hands on, then what no run has taken yet. */
export function standingRequests({ stateDir }: Project, last: RunState | undefined): Standing {
  const { notes = [], amendments = [] } = memoryOf(last).plans[0] ?? {};
  const waiting = readInbox(stateDir).map(({ control }) => control);
  return {
    notes: [...notes, ...waiting.flatMap((control) => (control.kind === 'say' ? control.text : []))],
    amendments: [...amendments, ...waiting.filter(isAmendment)],
  };
}
