import { parseEngineChoice } from './agent.ts';
import type { Bequest } from './control.ts';
import { pairStories } from './identity.ts';
import type { Outline } from './plan.ts';
import type { Settings } from './settings.ts';
import type { Memory, RunState, StoryMemory, StoryRecord } from './state.ts';

const PLANS_REMEMBERED = 10;

export const NO_MEMORY: Memory = { plans: [], engines: [], green: [], baselines: {} };

/** Without what the plan says of it, and what holds for one run only. */
function memoryOfStory(story: StoryRecord): StoryMemory {
  const {
    priority,
    dependsOn,
    independent,
    importedFrom,
    engine,
    model,
    state,
    attempts,
    stepReached,
    returned,
    lastCommit,
    withdrawn,
    ...memory
  } = story;
  return memory;
}

/** What a run hands to the next one, however it ended. */
export function memoryOf(state: RunState | undefined): Memory {
  if (!state) return NO_MEMORY;
  const finished = state.ending?.reason === 'done';
  const plan = {
    key: state.planKey,
    stories: state.settings.source === 'plan' || !finished ? state.stories.map(memoryOfStory) : [],
    notes: finished ? [] : state.notes,
    amendments: state.amendments,
    refusals: state.refusals,
    unconfirmedSince: state.unconfirmedSince,
    skippedGates: state.skippedGates,
  };
  return {
    plans: [plan, ...state.otherPlans].slice(0, PLANS_REMEMBERED),
    // A limit outlasts a restart. Anything else the user may have mended since.
    engines: state.engines.map(({ engine, failure, until, quota }) =>
      failure?.resetsAt ? { engine, strikes: 0, failure, until, quota } : { engine, strikes: 0, quota },
    ),
    green: state.green,
    baselines: state.baselines,
    // Whatever ended a run at a gate may have broken the others too.
    lastGated: state.brokenGate || state.exhausted > 0 ? undefined : state.lastGated,
  };
}

/** For a run with these settings. Another command line is another agent under the same name, with limits of its own. */
export function memoryFor(last: RunState | undefined, { engineCommandDigest }: Settings): Memory {
  const memory = memoryOf(last);
  if (engineCommandDigest === last?.settings.engineCommandDigest) return memory;
  const engines = memory.engines.filter(({ engine }) => !['command', 'acp'].includes(parseEngineChoice(engine).name));
  return { ...memory, engines };
}

export const bequestOf = ({ skipped, source, allow, question, messages }: StoryMemory): Bequest => ({
  skipped,
  source,
  allow,
  question,
  messages,
});

/** Joins a plan's stories with what is known about them. */
export function recall(outlines: readonly Outline[], known: readonly StoryMemory[]): StoryRecord[] {
  const memories = new Map([...pairStories(known, outlines)].map(([memory, outline]) => [outline, memory]));
  return outlines.map((outline) => {
    const record: StoryRecord = { attempts: 0, ...memories.get(outline), ...outline };
    if (record.state !== 'done') record.landed = undefined;
    if (outline.importedFrom) record.source = 'outside';
    return record;
  });
}
