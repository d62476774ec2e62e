import type { Evidence } from '../core/outcome.ts';
import type { Attempt } from './story-attempts.ts';
import type { Diff } from './story-diff.ts';

/** All that is known about one story. */
export interface StoryDetail {
  description?: string;
  criteria: string[];
  /** The user's answer to it, or their reason for rejecting it. */
  advice?: string;
  /** The ref of its shelved work. */
  shelf?: string;
  /** Oldest first, over all runs. */
  attempts: Attempt[];
  evidence?: Evidence;
  diff?: Diff;
}
