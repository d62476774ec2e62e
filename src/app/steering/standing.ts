import type { Project } from '../../config/project.ts';
import { type Amendment, isAmendment, readdressAll } from '../../core/control.ts';
import { notesAfter } from '../../core/fold-controls.ts';
import { type Identity, newIds } from '../../core/identity.ts';
import { memoryOf } from '../../core/memory.ts';
import type { RunState, StoryRecord } from '../../core/state.ts';
import { lettersFor, requestOf } from '../../store/inbox.ts';

/** What the user has asked for that is still to take effect. */
export interface Standing {
  /** For the agents to come. */
  notes: string[];
  /** Changes that wait until no agent has the plan. */
  amendments: Amendment[];
}

interface OfPlan<T = Identity> {
  last?: RunState;
  planKey: string;
  stories: readonly T[];
}

/** What `last` has or hands on, then what no run has taken yet. The ids are those of `stories`. */
export function standingRequests({ stateDir }: Project, { last, planKey, stories }: OfPlan): Standing {
  const memory = memoryOf(last).plans.find(({ key }) => key === planKey);
  const queued = memory?.amendments.length ? readdressAll(memory.amendments, newIds(memory.stories, stories)) : [];
  const waiting = lettersFor(stateDir, planKey).flatMap((letter) => requestOf(letter, stories) ?? []);
  return {
    notes: waiting.reduce(notesAfter, memory?.notes ?? []),
    amendments: [...queued, ...waiting.filter(isAmendment)],
  };
}

/** The story's state once the queue has been worked through. */
export function stateToCome({ id, state }: StoryRecord, { amendments }: Standing): StoryRecord['state'] {
  const last = amendments.findLast((one) => 'story' in one && one.story === id && !one.isGone);
  return last ? (last.kind === 'done' ? 'done' : 'open') : state;
}

/** The queued requests that failed, and that the user has not followed up. */
export const refusalsOf = ({ last, planKey, stories }: OfPlan<StoryRecord>): string[] => [
  ...stories.flatMap(({ refusal }) => refusal ?? []),
  ...(memoryOf(last).plans.find(({ key }) => key === planKey)?.refusals ?? []),
];
