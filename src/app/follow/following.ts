import type { Project } from '../../config/project.ts';
import type { Tone } from '../../core/line.ts';
import type { Pull } from '../../forges/forge.ts';
import { branchRef } from '../../git/refs.ts';
import type { Connection } from '../forge/connect.ts';
import type { Agents } from './agents.ts';
import type { PullRecord } from './record.ts';

/** One pull request that is being followed. */
export interface Following extends Connection {
  project: Project;
  branch: string;
  pull: Pull;
  record: PullRecord;
  agents: Agents;
  signal: AbortSignal;
  say(tone: Tone, text: string): void;
  /** True the first time that this process is asked about `key`. */
  isFirst(key: string): boolean;
}

export const tipOf = ({ git, branch }: Following): Promise<string> =>
  git.text(['rev-parse', '--verify', branchRef(branch)]);
