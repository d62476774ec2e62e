import type { Config, RunOptions, Settings } from '../../../../src/addon.ts';
import { runRef } from './remote.ts';

/** What workers need to know of a run, and cannot tell from its branch. It holds no credentials. */
export interface Brief extends Pick<Config, 'setup' | 'copy'> {
  settings: Settings;
  options: RunOptions;
  /** The project's root, from the top of the repository. */
  prefix: string;
  /** Those of the plan and the progress that the starting machine's git ignores. */
  ignored: string[];
  /** The prompt file as it was at the start. */
  prompt?: string;
  /** For a worker whose git has no identity. */
  user: { name: string; email: string };
}

export const briefRef = (run: string): string => runRef(run, 'brief');
export const workRef = (run: string, commit: string): string => runRef(run, `work/${commit}`);
export const reportRef = (run: string, key: string): string => runRef(run, `reports/${key}`);
export const journalRef = (run: string, from: number | '*'): string => runRef(run, `journal/${from}`);
