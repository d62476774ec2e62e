import type { LiveEvent } from './events.ts';
import { fold } from './fold.ts';
import type { Line } from './line.ts';
import { narrate, type ToolCall } from './narrate.ts';
import type { RunState } from './state.ts';

/** Some engines never report a call's result. */
const CALLS_REMEMBERED = 200;

export interface Narrator {
  /** The fold of the events so far. */
  readonly state: RunState | undefined;
  tell(event: LiveEvent): Line[];
}

/** Names a tool call and its result alike, and a gate's start and end. Undefined for any other event. */
export function callKey(event: LiveEvent): string | undefined {
  if (event.type === 'gate-started') return `gate\n${event.story}\n${event.gate.name}`;
  if (event.type === 'gate-ended') return `gate\n${event.story}\n${event.result.name}`;
  return event.type === 'activity' && 'id' in event.activity ? `${event.story}\n${event.activity.id}` : undefined;
}

/** Narrates a stream of events: it folds them, and pairs each tool's result with its call. */
export function createNarrator(): Narrator {
  const calls = new Map<string, ToolCall>();
  let state: RunState | undefined;
  return {
    get state() {
      return state;
    },
    tell(event) {
      if (event.type !== 'activity') {
        state = fold(state, event);
        return narrate(event, state);
      }
      const key = callKey(event) ?? '';
      const call = calls.get(key);
      calls.delete(key);
      if (event.activity.kind === 'tool') calls.set(key, event.activity);
      if (calls.size > CALLS_REMEMBERED) calls.delete(calls.keys().next().value ?? '');
      return narrate(event, state, call);
    },
  };
}
