// The first moments of a detached run, which whoever started it should still hear of.
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../core/events.ts';
import type { Line } from '../../core/line.ts';
import { createNarrator } from '../../core/narrator.ts';
import type { Ending } from '../../core/outcome.ts';
import { readEvents } from '../../store/journal.ts';

const POLL_MS = 25;
const LONGEST_MS = 10_000;
/** A wrong command shows within this time, and slow gates do not keep the caller. */
const GATE_TRIAL_MS = 2000;
const AGENT_TRIAL_MS = 1000;

export interface Opening {
  /** What the run works on, and its warnings so far. */
  lines: Line[];
  /** Present where it is over before any agent has worked, as when no story is left or the engine is missing. */
  ending?: Ending;
  /** An agent has been started, or the run is still preparing for one. */
  underWay: boolean;
}

function patienceAfter(event: RunEvent): number {
  if (event.type === 'gate-started') return GATE_TRIAL_MS;
  if (event.type === 'wait-started' || event.type === 'run-paused') return 0;
  return event.type === 'step-started' && event.step === 'agent' ? AGENT_TRIAL_MS : LONGEST_MS;
}

/** Follows the run until an agent is at work, for a few seconds at most. `isOver` says whether its process has ended. */
export async function followOpening(stateDir: string, run: string, isOver: () => boolean): Promise<Opening> {
  const narrator = createNarrator();
  const lines: Line[] = [];
  let deadline = performance.now() + LONGEST_MS;
  for (let from = 0; ; await sleep(POLL_MS)) {
    const wasOver = isOver();
    const { events, offset } = readEvents(stateDir, run, from);
    from = offset;
    for (const event of events) {
      if (event.type === 'agent-ended' && event.healthy) return { lines, underWay: true };
      const told = narrator.tell(event);
      if (narrator.state?.ending) return { lines, ending: narrator.state.ending, underWay: false };
      lines.push(...told.filter(({ tone }) => event.type === 'run-started' || tone === 'warning' || tone === 'bad'));
      deadline = Math.min(deadline, performance.now() + patienceAfter(event));
    }
    if (wasOver || performance.now() > deadline) return { lines, underWay: !wasOver };
  }
}
