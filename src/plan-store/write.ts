import { sameBytes } from '../core/carry-over.ts';
import { ChangedMeanwhile } from '../core/changed-meanwhile.ts';
import type { RawPlanFiles } from '../core/plan.ts';
import { readBytes, writeAtomic } from '../sys/files.ts';
import { encodeExact, readExact } from '../sys/text.ts';

/** Whole paths. A file without one is left out. */
export type PlanPaths = { plan?: string; progress?: string };

export const readRaw = ({ plan, progress }: PlanPaths): RawPlanFiles => ({
  plan: plan ? readBytes(plan) : undefined,
  progress: progress && readExact(progress),
});

const bytesOf = (text?: string) => (text === undefined ? undefined : encodeExact(text));

/** Writes those files of `to` that differ from `over`. Throws `ChangedMeanwhile` where one is no longer as `over` has it. */
export function writeRaw(paths: PlanPaths, to: RawPlanFiles, over: RawPlanFiles, durable = true): void {
  const writes = [
    { file: paths.progress, bytes: bytesOf(to.progress), old: bytesOf(over.progress) },
    { file: paths.plan, bytes: to.plan, old: over.plan },
  ].flatMap(({ file, bytes, old }) => (file && bytes && !sameBytes(bytes, old) ? { file, bytes, old } : []));
  // So that the progress is not written for a plan that then cannot be.
  for (const { file, old } of writes.slice(1)) if (!sameBytes(readBytes(file), old)) throw new ChangedMeanwhile(file);
  for (const { file, bytes, old } of writes) writeAtomic(file, bytes, { durable, over: old ?? null });
}
