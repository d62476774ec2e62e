// What the user's requests and edits do to the state.

import { type Amendment, type AnyControl, readdressAll, wishOf } from './control.ts';
import type { EventOf } from './events.ts';
import { mayQueue } from './fold-queue.ts';
import { newIds } from './identity.ts';
import { bequestOf, recall } from './memory.ts';
import { addMessage, hasNews } from './messages.ts';
import type { Outline } from './plan.ts';
import { PROMPT_STORY, TASK_STORY } from './settings.ts';
import { countOpen, type RunState, type StoryRecord, storyIn } from './state.ts';

export function takeControl(state: RunState, control: AnyControl): void {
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
    case 'unsay':
      if (!answerBySaying(state.stories, control)) state.notes = notesAfter(state.notes, control);
      break;
    case 'skip':
    case 'retry':
    case 'fix':
    case 'reverted':
    case 'amended':
      redirect(state, control);
      break;
    default: {
      const story = 'story' in control && state.stories.find(({ id }) => id === control.story);
      if (story) applyToStory(story, control);
      if (story && control.kind === 'done') story.withdrawn = true;
      dropUnwanted(state);
      state.amendments.push(control);
    }
  }
}

export function notesAfter(notes: string[], control: AnyControl): string[] {
  if (control.kind === 'unsay') return notes.filter((note) => note !== control.text);
  // A run that is killed just after it has journalled a letter leaves that letter for the next run too.
  return control.kind === 'say' && notes.at(-1) !== control.text ? [...notes, control.text] : notes;
}

/** A task or a loop has no story to name, so a note is how its question is answered. True where this one was. */
export function answerBySaying([story]: readonly StoryRecord[], control: AnyControl): boolean {
  if (control.kind !== 'say' || !story?.question || ![TASK_STORY, PROMPT_STORY].includes(story.id)) return false;
  applyToStory(story, { kind: 'retry', story: story.id, note: control.text });
  return true;
}

function goOn(state: RunState): void {
  // With nothing else to take back, it means "try now": the user may have changed accounts or bought credit.
  if (!state.pause && !state.stop) state.engines = [];
  if (state.stop === 'requested') state.stop = undefined;
  state.pause = undefined;
  state.wait = undefined;
}

function redirect(state: RunState, control: Exclude<AnyControl, Amendment> & { story: string }): void {
  const story = storyIn(state, control.story);
  if (!story) return;
  applyToStory(story, control);
  dropUnwanted(state);
  if (control.kind !== 'skip' && control.kind !== 'amended') {
    state.allowance += state.settings.maxAttempts;
    state.exhausted = 0;
    if (story.lastCommit) reopenForNews(state, story);
  }
}

/** What was said while a story was landing must still reach an agent. */
export function reopenForNews({ amendments, settings }: RunState, story: StoryRecord): void {
  const isQueued = amendments.some((one) => 'story' in one && one.story === story.id);
  if (story.state !== 'done' || !hasNews(story) || isQueued) return;
  if (settings.source === 'plan') amendments.push({ kind: 'reopen', story: story.id });
  else story.state = 'open';
}

/** What a request changes about its story, apart from the plan. */
export function applyToStory(story: StoryRecord, control: AnyControl): void {
  story.refusal = undefined;
  switch (control.kind) {
    case 'skip':
      story.skipped = true;
      return;
    case 'reopen':
      story.skipped = undefined;
      return;
    case 'amended':
      Object.assign(story, control.bequest);
      return;
    case 'retry':
      // The user has read the story by now, which makes an agent's text theirs.
      if (story.source === 'agent' && !control.source) story.source = undefined;
      if (control.allow) story.allow = [...new Set([...(story.allow ?? []), ...control.allow])];
      if (control.note) addMessage(story, { kind: 'advice', text: control.note, source: control.source });
      break;
    case 'fix': {
      const { text, source } = control;
      addMessage(story, { kind: 'fix', text, source: source === 'user' ? undefined : source });
      story.hasLanded = true;
      break;
    }
    case 'reverted':
      addMessage(story, { kind: 'rejection', text: control.reason, reverted: control.commits });
      story.hasLanded = undefined;
      break;
    default:
      return;
  }
  Object.assign(story, {
    skipped: undefined,
    blocked: undefined,
    claim: undefined,
    attempts: 0,
    stepReached: undefined,
  });
}

export function noteRefusal(state: RunState, text: string): void {
  state.refusals = [...(state.refusals ?? []), text];
}

export function endAmendment(state: RunState, { refusal, amendment: asked }: EventOf<'amendment-ended'>): void {
  // The queue's copy has followed its story through the change.
  const amendment = state.amendments.shift();
  if (!amendment) return;
  const story = !amendment.isGone && 'story' in amendment && state.stories.find(({ id }) => id === amendment.story);
  const words = amendment.kind === 'reject' ? ` ("${amendment.reason}")` : '';
  const failure = refusal && `Could not ${wishOf(asked)}${words}: ${refusal}`;
  if (failure && !story) noteRefusal(state, failure);
  if (!story) return;
  story.withdrawn = state.amendments.some((one) => one.kind === 'done' && one.story === story.id) || undefined;
  if (failure) story.refusal = failure;
  else if (amendment.kind === 'reject') {
    const { skipped } = story;
    applyToStory(story, {
      kind: 'reverted',
      story: story.id,
      reason: amendment.reason,
      commits: amendment.reverted ?? [],
    });
    // A skip that came after the rejection stands.
    story.skipped = skipped;
  }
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
  dropUnwanted(state);
}

/** A story that waits to land has no effect under way that could be ended. */
function dropUnwanted(state: RunState): void {
  state.active = state.active.filter((active) => active.step !== 'queue' || mayQueue(state, active));
}

/** The story that the split at the head of the queue has just replaced, and its parts. */
function splitBy({ amendments: [first], stories: before }: RunState, after: readonly Outline[]) {
  if (first?.kind !== 'split' || first.isGone || after.length !== before.length + first.parts.length - 1)
    return undefined;
  const at = before.findIndex(({ id }) => id === first.story);
  const [whole, parts] = [before[at], after.slice(at, at + first.parts.length)];
  const others = after.toSpliced(at, parts.length);
  const pairs = before.toSpliced(at, 1).map((old, place) => [old, others[place]] as const);
  if (!whole || pairs.some(([old, now]) => old.title !== now?.title)) return undefined;
  return { whole, parts: parts.map(({ id }) => id), ids: new Map(pairs.map(([old, now]) => [old.id, now?.id ?? ''])) };
}

/** What was queued for the whole is for each of its parts. */
function afterSplit(amendments: readonly Amendment[], { whole, parts, ids }: NonNullable<ReturnType<typeof splitBy>>) {
  return amendments.flatMap((one): Amendment[] => {
    if (one.kind === 'add' && one.story.dependsOn?.includes(whole.id)) {
      const dependsOn = one.story.dependsOn.flatMap((id) => ids.get(id) ?? parts);
      return [{ ...one, story: { ...one.story, dependsOn } }];
    }
    const isForParts = (one.kind === 'done' || one.kind === 'reopen') && !one.isGone && one.story === whole.id;
    return isForParts ? parts.map((story) => ({ ...one, story })) : readdressAll([one], ids);
  });
}

export function changePlan(state: RunState, { stories, by }: EventOf<'plan-changed'>): void {
  const before = state.stories;
  const split = by === 'user' ? splitBy(state, stories) : undefined;
  const ids = split?.ids ?? newIds(before, stories);
  if (split) {
    const known = new Map(before.map((story) => [ids.get(story.id), story]));
    const inherited = { ...bequestOf(split.whole), withdrawn: split.whole.withdrawn, attempts: 0 };
    state.stories = stories.map((outline) => ({ ...(known.get(outline.id) ?? inherited), ...outline }));
    state.amendments = afterSplit(state.amendments, split);
  } else {
    state.stories = recall(stories, before);
    state.amendments = readdressAll(state.amendments, ids);
  }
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
