// What each box of the flowchart did last.

import { history } from '../app/views/follow.ts';
import { logEnd } from '../app/views/log-end.ts';
import type { Project } from '../config/project.ts';
import type { LiveEvent } from '../core/events.ts';
import { type Line, line } from '../core/line.ts';
import { createNarrator } from '../core/narrator.ts';
import type { RunState } from '../core/state.ts';
import { clip, clipMiddle, printable } from '../core/text.ts';
import type { Stage, StageOutput } from './api.ts';

const MOST_ENTRIES = 15;
const MOST_TEXT = 4000;

/** What is `pending` gives way to the next thing that is said. */
type Said = StageOutput['entries'][number] & { log?: string; pending?: boolean };

const STAGE_OF: Partial<Record<LiveEvent['type'], Stage>> = {
  'attempt-started': 'pick',
  'story-chosen': 'pick',
  'guard-acted': 'guard',
  'gate-started': 'gates',
  'gate-ended': 'gates',
  'review-ended': 'review',
  'land-ended': 'land',
  'story-shelved': 'shelve',
};

function stageOf(event: LiveEvent): Stage | undefined {
  if (event.type === 'activity' || event.type === 'agent-ended') return event.role === 'review' ? 'review' : 'agent';
  if (event.type === 'attempt-ended') return event.outcome.kind === 'blocked' ? 'shelve' : 'retry';
  return event.type === 'step-started' && event.step === 'guard' ? 'guard' : STAGE_OF[event.type];
}

/** The narration of an event, with the output that the activity has no room for. */
function saidOf(event: LiveEvent, told: Line[]): Said[] {
  const [first, ...rest] = told.filter(({ tone }) => tone !== 'tool-ok');
  if (event.type === 'step-started') return [{ ...line('good', 'There was nothing to undo.'), pending: true }];
  if (event.type === 'gate-started') {
    return [{ ...line('info', `Started ${event.gate.name}: ${event.gate.command}`), log: event.log, pending: true }];
  }
  if (!first) return [];
  if (event.type === 'gate-ended') return [{ ...first, output: event.result.output, log: event.result.log }];
  if (event.type === 'review-ended') return [{ ...first, output: event.reason }];
  const failure = 'outcome' in event && 'failure' in event.outcome ? event.outcome.failure : undefined;
  return [{ ...first, output: failure && 'detail' in failure ? failure.detail : undefined }, ...rest];
}

/** One for each story that may run at once, the latest first. */
export function stageOutputs(project: Project, stage: Stage): StageOutput[] {
  const narrator = createNarrator();
  const outputs = new Map<string | undefined, { at: number; entries: Said[] }>();
  // A new attempt's first words replace those of the last.
  const begun = new Set<string | undefined>();
  for (const event of history(project)) {
    const told = narrator.tell(event);
    if (event.type === 'attempt-started') begun.add(event.story);
    const said = stageOf(event) === stage ? saidOf(event, told) : [];
    if (said.length === 0) continue;
    const story = 'story' in event ? event.story : undefined;
    const earlier = begun.delete(story) ? [] : (outputs.get(story)?.entries ?? []);
    outputs.delete(story);
    const entries = [...earlier.filter(({ pending }) => !pending), ...said].slice(-MOST_ENTRIES);
    outputs.set(story, { at: event.at, entries });
  }
  const { state } = narrator;
  if (!state) return [];
  const latest = [...outputs].reverse().slice(0, state.settings.slots);
  return latest.map(([story, { at, entries }]) => ({
    story,
    at,
    entries: entries.map((said) => shown(project, state, said)),
  }));
}

function shown(project: Project, { run }: RunState, { tone, text, log, output }: Said): StageOutput['entries'][number] {
  const whole = output ?? (log && logEnd(project, run, log));
  return { tone, text: clip(text, MOST_TEXT), output: whole && clipMiddle(printable(whole), MOST_TEXT) };
}
