import { toneOfEnding } from '../core/narrate-run.ts';
import { isLive } from '../core/report-words.ts';
import type { RunStatus, Status } from '../core/views.ts';
import type { Need, Phase } from './api.ts';

function whileLive({ pending, state }: RunStatus): Phase {
  if (pending) return { tone: 'warning', word: pending === 'stop' ? 'Stopping' : 'Pausing' };
  if (state === 'running') return { tone: 'active', word: 'Running' };
  return { tone: 'warning', word: state === 'paused' ? 'Paused' : 'Waiting' };
}

/** It speaks of the stories as they are now, which may not be how the last run left them. */
export function phaseOf({ run, stories, done, total, plan }: Status, needs: readonly Need[]): Phase {
  if (run && isLive(run)) return whileLive(run);
  if (run?.state === 'interrupted') return { tone: 'warning', word: 'Interrupted' };
  if (run?.ending && toneOfEnding(run.ending) === 'bad') return { tone: 'bad', word: 'Failed' };
  if (needs.length > 0) return { tone: 'bad', word: 'Needs you' };
  if (total > 0 && done === total) return { tone: 'good', word: 'Finished' };
  if (!run?.ending) return { tone: 'quiet', word: 'No run yet' };
  const { reason } = run.ending;
  if (reason !== 'done' && reason !== 'blocked') return { tone: 'quiet', word: 'Stopped' };
  // A repeated prompt has no end but its cap, so its story stays open.
  const isReady = stories.some(({ state }) => state === 'open') && (plan !== null || reason === 'blocked');
  if (isReady) return { tone: 'quiet', word: 'Ready to start' };
  const skipped = stories.filter(({ state }) => state === 'skipped').length;
  return { tone: 'quiet', word: skipped > 0 ? `Ended, ${skipped} skipped` : 'Ended' };
}
