// What the user's requests and edits do to the state.

import { type Control, readdressAll } from './control.ts';
import type { EventOf } from './events.ts';
import { newIds } from './identity.ts';
import { recall } from './memory.ts';
import { activeIn, countOpen, type RunState, release, type StoryRecord, storyIn } from './state.ts';

export const rejection = (reason: string): string => `The user rejected an earlier implementation: ${reason}`;

export function takeControl(state: RunState, control: Control): void {
  switch (control.kind) {
    case 'pause':
      state.pause ??= 'requested';
      break;
    case 'continue':
      goOn(state);
      break;
    case 'stop':
      state.stop = control.now || state.stop === 'now' ? 'now' : 'requested';
      break;
    case 'say':
      // A run that is killed just after it has journalled a letter leaves that letter for the next run too.
      if (state.notes.at(-1) !== control.text) state.notes.push(control.text);
      break;
    case 'skip':
    case 'retry':
      redirect(state, control);
      break;
    default: {
      const finished = control.kind === 'done' && storyIn(state, control.story);
      if (finished) finished.withdrawn = true;
      state.amendments.push(control);
    }
  }
}

function goOn(state: RunState): void {
  // With nothing else to take back, it means "try now": the user may have changed accounts or bought credit.
  if (!state.pause && !state.stop) state.engines = [];
  if (state.stop === 'requested') state.stop = undefined;
  state.pause = undefined;
  state.wait = undefined;
}

function redirect(state: RunState, control: Control & { kind: 'skip' | 'retry' }): void {
  const story = storyIn(state, control.story);
  if (!story) return;
  applyToStory(story, control);
  if (control.kind === 'retry') {
    state.allowance += state.settings.maxAttempts;
    state.exhausted = 0;
  } else if (activeIn(state, story.id)?.step === 'queue') {
    release(state, story.id);
  }
}

/** What a request changes about its story, apart from the plan. */
export function applyToStory(story: StoryRecord, control: Control): void {
  if (control.kind === 'skip') story.skipped = true;
  if (control.kind !== 'retry') return;
  const forgotten = { skipped: undefined, blocked: undefined, claim: undefined };
  // The user has read the story by now, which makes an agent's text theirs.
  if (story.source === 'agent') story.source = undefined;
  if (control.allow) story.allow = [...new Set([...(story.allow ?? []), ...control.allow])];
  Object.assign(story, forgotten, { attempts: 0, advice: control.note ?? story.advice });
}

export function endAmendment(state: RunState, { refusal }: EventOf<'amendment-ended'>): void {
  // The queue's copy has followed its story through the change.
  const amendment = state.amendments.shift();
  if (!amendment || amendment.kind === 'add' || amendment.kind === 'apply') return;
  const story = !amendment.isGone && storyIn(state, amendment.story);
  if (!story) return;
  story.withdrawn = undefined;
  if (amendment.kind === 'reject' && !refusal) story.advice = rejection(amendment.reason);
}

/** Work that is under way stays with its story. That of a story which has gone must not pass to the heir of its id. */
function followStories(state: RunState, ids: ReadonlyMap<string, string>): void {
  const follow = (id: string) => ids.get(id) ?? (storyIn(state, id) ? `${id} (removed)` : id);
  state.held &&= follow(state.held);
  for (const active of state.active) {
    const { story, startedAs = story, step } = active;
    active.story = follow(story);
    active.startedAs = step === 'queue' || startedAs === active.story ? undefined : startedAs;
  }
  state.active = state.active.filter(({ story, step }) => step !== 'queue' || storyIn(state, story));
}

export function changePlan(state: RunState, { stories, by }: EventOf<'plan-changed'>): void {
  const before = state.stories;
  const ids = newIds(before, stories);
  state.stories = recall(stories, before);
  state.amendments = readdressAll(state.amendments, ids);
  followStories(state, ids);

  if (by === 'agent') {
    const known = new Set(ids.values());
    for (const story of state.stories) if (!known.has(story.id)) story.source = 'agent';
    return;
  }
  // Only the user raises the default cap, or an agent that keeps adding stories would never stop.
  const wasOpen = new Set(before.flatMap(({ id, state }) => (state === 'open' ? (ids.get(id) ?? []) : [])));
  const opened = state.stories.filter(({ id }) => !wasOpen.has(id));
  for (const story of opened) if (story.state === 'open') story.attempts = 0;
  state.allowance += countOpen(opened) * state.settings.maxAttempts;
}
