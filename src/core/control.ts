import type { NewStory } from './plan.ts';

/** A request that changes the plan or the branch, so it waits until neither is in use. */
export type Amendment =
  | { kind: 'add'; story: NewStory }
  | { kind: 'done'; story: string }
  | { kind: 'reopen'; story: string }
  | { kind: 'split'; story: string; parts: NewStory[] }
  | { kind: 'reject'; story: string; reason: string };

/** What the user can ask of a run. */
export type Control =
  | { kind: 'pause' }
  | { kind: 'continue' }
  | { kind: 'stop'; now?: boolean }
  | { kind: 'say'; text: string }
  | { kind: 'skip'; story: string }
  /** `allow` are gate files that the story may change from now on. */
  | { kind: 'retry'; story: string; note?: string; allow?: string[] }
  | Amendment;
