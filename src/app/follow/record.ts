// What has been done about one pull request. Each step is on disk before the next begins, so a restart repeats none.

import path from 'node:path';
import type { Thread } from '../../forges/forge.ts';
import { writeState } from '../../plan-store/on-branch.ts';
import { followerDir } from '../../store/follower.ts';
import { readJson } from '../../sys/files.ts';
import { sha256 } from '../../sys/hash.ts';

export interface Reply {
  /** What it deals with. The first tells it from every other reply. */
  keys: string[];
  text: string;
  thread?: Thread;
  /** How often the forge has not taken it there. */
  refusals?: number;
}

export interface PullRecord {
  /** Keys of the comments, checks and conflicts that have been dealt with. */
  handled: string[];
  /** The fix that was started last, and the branch's tip before it. */
  underWay?: { key: string; tip: string };
  /** The branch has a commit that is still to be pushed. */
  isUnpushed?: boolean;
  /** They wait for that push. */
  replies: Reply[];
  /** By a check's name, the fixes that were tried since it last passed. */
  tries: Record<string, number>;
  save(): void;
}

export const keyFor = (kind: string, ...facts: string[]): string => `${kind}-${sha256(facts.join('\0'), 12)}`;

export function openRecord(stateDir: string, url: string): PullRecord {
  const file = path.join(followerDir(stateDir), `${keyFor('pull', url)}.json`);
  const record: PullRecord = {
    handled: [],
    replies: [],
    tries: {},
    ...readJson<Partial<PullRecord>>(file),
    save: () => writeState(file, record),
  };
  return record;
}

/** In one write, so that nothing counts as handled whose reply could be lost. */
export function settle(record: PullRecord, reply: Reply): void {
  record.handled.push(...reply.keys);
  record.replies.push(reply);
  record.underWay = undefined;
  record.save();
}
