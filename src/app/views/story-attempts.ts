import { withoutTags } from '../../core/claim.ts';
import type { EventOf, RunEvent } from '../../core/events.ts';
import { fold } from '../../core/fold.ts';
import type { GateResult } from '../../core/gate.ts';
import { type Identity, newIds } from '../../core/identity.ts';
import type { Failure } from '../../core/outcome.ts';
import type { RunState } from '../../core/state.ts';
import { clip, clipMiddle, printable } from '../../core/text.ts';

const MOST_TEXT = 6000;

/** One agent's turn at a story, from its start to its landing or its failure. */
export interface Attempt {
  /** `returned` was good on an older tip; `deferred` met an engine that could not serve. */
  result: 'running' | 'landed' | 'failed' | 'blocked' | 'returned' | 'deferred' | 'interrupted';
  startedAt: number;
  endedAt?: number;
  engine: string;
  worker?: string;
  costUsd?: number;
  /** The last result of each gate. */
  gates: Pick<GateResult, 'name' | 'status'>[];
  /** What the guards undid. */
  guards: string[];
  reason?: string;
  /** What goes with the reason, such as a gate's output. */
  output?: string;
  /** The agent's final message, where its work was verified. */
  summary?: string;
}

/** The attempts of one run at the story that has this `id` among `stories`. */
export function attemptsIn(
  events: readonly RunEvent[],
  { id, stories }: { id: string; stories: readonly Identity[] },
  alive: boolean,
): Attempt[] {
  const open = new Map<string, Attempt>();
  const all: { story: string; among: readonly Identity[]; attempt: Attempt }[] = [];
  let state: RunState | undefined;
  const named = (story: string) => ({ story, among: state?.stories ?? [] });

  for (const event of events) {
    state = fold(state, event);
    if (event.type === 'attempt-started') {
      const attempt: Attempt = { result: 'running', startedAt: event.at, engine: event.engine, gates: [], guards: [] };
      open.set(event.story, attempt);
      all.push({ ...named(event.story), attempt });
    } else if (event.type === 'story-chosen') {
      const entry = all.findLast(({ story }) => story === event.insteadOf);
      if (!entry) continue;
      open.delete(event.insteadOf);
      open.set(event.story, Object.assign(entry, named(event.story)).attempt);
    } else if ('story' in event && event.story !== undefined) {
      const attempt = open.get(event.story);
      if (attempt?.result === 'running') note(attempt, event);
    }
  }

  const versions = new Set(all.map(({ among }) => among));
  const idIn = new Map([...versions].map((among) => [among, newIds(stories, among).get(id)]));
  const isOver = !alive || state?.ending !== undefined;
  return all
    .filter(({ story, among }) => story === idIn.get(among))
    .map(({ attempt }) =>
      attempt.result === 'running' && isOver
        ? { ...attempt, result: 'interrupted', endedAt: state?.updatedAt }
        : attempt,
    );
}

function note(attempt: Attempt, event: RunEvent): void {
  switch (event.type) {
    case 'step-started':
      attempt.worker ??= event.worker;
      break;
    case 'agent-ended':
      if (event.usage.costUsd !== undefined) attempt.costUsd = (attempt.costUsd ?? 0) + event.usage.costUsd;
      break;
    case 'guard-acted':
      attempt.guards.push(printable(event.text));
      break;
    case 'gate-ended': {
      const { name, status } = event.result;
      attempt.gates = [...attempt.gates.filter((gate) => gate.name !== name), { name, status }];
      break;
    }
    case 'attempt-ended':
    case 'land-ended':
      Object.assign(attempt, ending(event));
      break;
    case 'story-shelved':
      Object.assign(attempt, { result: 'interrupted', endedAt: event.at });
      break;
  }
}

const why = ({ reason, detail }: Pick<Failure, 'reason' | 'detail'>) => ({
  reason: clip(printable(reason), MOST_TEXT),
  output: detail && clipMiddle(printable(detail), MOST_TEXT),
});

function ending({ outcome, at }: EventOf<'attempt-ended' | 'land-ended'>): Partial<Attempt> {
  switch (outcome.kind) {
    case 'verified':
      return {
        summary: clip(printable(withoutTags(outcome.candidate.claim.summary).replace(/\n{3,}/g, '\n\n')), MOST_TEXT),
      };
    case 'failed':
    case 'returned':
      return { result: outcome.kind, endedAt: at, ...why(outcome.failure) };
    case 'blocked':
      return { result: 'blocked', endedAt: at, ...why(outcome) };
    case 'deferred':
      return { result: 'deferred', endedAt: at, ...why({ reason: outcome.failure.message }) };
    default:
      return { result: outcome.kind, endedAt: at };
  }
}
