import type { Activity } from '../core/agent.ts';

/** In characters. An agent that is really at work comes nowhere near either. */
const BURST = 1_000_000;
const PER_SECOND = 2000;
const OVERHEAD = 100;

const NOTICE: Activity = {
  kind: 'text',
  text: '[Too much output to show it all. `ralph logs` has its start and end.]',
};

const sizeOf = (activity: Activity): number =>
  OVERHEAD + ('text' in activity ? activity.text.length : 0) + ('target' in activity ? activity.target.length : 0);

/** Thins out a flood, which would otherwise queue up in memory ahead of a slow terminal or pipe. */
export function throttled(show: (activity: Activity) => void): (activity: Activity) => void {
  let credit = BURST;
  let creditedAt = performance.now();
  let told = false;
  return (activity) => {
    const now = performance.now();
    credit = Math.min(BURST, credit + ((now - creditedAt) / 1000) * PER_SECOND);
    creditedAt = now;
    if (credit > 0) {
      credit -= sizeOf(activity);
      show(activity);
    } else if (!told) {
      told = true;
      show(NOTICE);
    }
  };
}
