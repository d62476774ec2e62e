// What happens to the stories in the landing queue.
import type { EventOf } from './events.ts';
import { hasNews } from './messages.ts';
import type { QueueOutcome } from './outcome.ts';
import { storiesAhead, workOf } from './queue.ts';
import { type Active, activeIn, isWanted, type RunState, release, storyIn } from './state.ts';

function sendToBack(state: RunState, active: Active): void {
  state.active = [...state.active.filter((other) => other !== active), active];
  if (active.entry) active.entry.isAside = undefined;
}

/** The user has neither withdrawn its story, nor said something that an agent has to hear first. */
export function mayQueue(state: RunState, active: Active | undefined): boolean {
  const story = active && storyIn(state, active.story);
  return story !== undefined && isWanted(story) && !hasNews(story);
}

export function joinQueue(state: RunState, active: Active, event: EventOf<'queue-joined'>): void {
  const { outcome, assignment, isResumed } = event;
  const { claim, ...handover } = outcome.handover;
  Object.assign(storyIn(state, active.story) ?? {}, { work: outcome.work, claim, question: undefined });
  // One that came back for a review has to be gated where the reports that gave cause for it are known.
  const mustBeFirst = (isResumed && storyIn(state, active.story)?.returned) || state.settings.allowRed || undefined;
  const entry = { assignment, handover, mustBeFirst };
  Object.assign(active, { step: 'queue', startedAs: undefined, claim, entry });
  sendToBack(state, active);
}

export function startCheck(state: RunState, active: Active): void {
  if (!active.entry) return;
  if (active.entry.isAside) sendToBack(state, active);
  active.step = 'gates';
  const ahead = workOf(state, storiesAhead(state, active));
  Object.assign(active.entry, { ahead, gates: undefined, returned: undefined, passedAt: undefined });
}

export function endGates({ entry }: Active, { isGreen }: EventOf<'queue-gates-ended'>): void {
  if (entry) Object.assign(entry, isGreen ? { gates: 'green' } : { gates: 'red', isAside: true });
}

export function setAside(active: Active | undefined): void {
  if (active?.entry) active.entry.isAside = true;
}

/** Whether a check that ends so leaves the story's attempt as it was. */
export function staysInQueue(state: RunState, active: Active | undefined, { kind }: QueueOutcome): boolean {
  return active?.candidate !== undefined || (kind === 'interrupted' && !!active?.claim && mayQueue(state, active));
}

/** Also for the first check that a story passes, which ends its attempt. */
export function endCheck(state: RunState, id: string, outcome: QueueOutcome, at: number): void {
  const [story, active] = [storyIn(state, id), activeIn(state, id)];
  if (story) story.work = outcome.work;
  if (!story || !active?.entry || !mayQueue(state, active)) {
    release(state, id);
    return;
  }
  const { entry } = active;
  Object.assign(active, { step: 'queue', startedAs: undefined, gate: undefined });
  if (outcome.kind === 'verified') {
    Object.assign(active, { candidate: outcome.candidate, claim: outcome.candidate.claim });
    entry.passedAt = at;
    if (entry.isAside) sendToBack(state, active);
  } else if (outcome.kind === 'returned') {
    Object.assign(entry, { returned: outcome, isAside: true });
  } else {
    entry.ahead = undefined;
  }
  // After a stop, the next run needs no agent to go on with it.
  story.claim = active.claim;
}

/** `work` is now part of the tip, or with `hasChanged`, something like it is. */
export function moveUp(state: RunState, work: string | undefined, hasChanged = false): void {
  for (const { entry } of state.active) {
    if (!entry?.ahead) continue;
    const isStillTrue = entry.gates === 'red' || entry.returned || (!hasChanged && (!work || entry.ahead[0] === work));
    entry.ahead = isStillTrue ? entry.ahead.filter((other) => other !== work) : undefined;
  }
}
