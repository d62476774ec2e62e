// In a worktree, work is gated on the newest tip where it fits, so that the lander need not gate it a second time.
import type { Claim } from '../core/outcome.ts';
import type { Guarded } from './guard-files.ts';
import type { StoryContext } from './story-context.ts';
import { verify } from './verify.ts';

/** Only a clear pass counts there. Anything else may be another story's doing, so the work is then judged alone. */
export async function verifyOnTip(context: StoryContext, guarded: Guarded, claim: Claim): ReturnType<typeof verify> {
  const { services, workspace, job, signal } = context;
  // What a red gate may report is measured against the tip that the attempt began on.
  if (!job.settings.isolated || job.settings.allowRed) return verify(context, guarded, claim);
  await services.line.join(job.slot, signal);
  const goBack = await workspace.tryTip(job, signal);
  const verified = await verify(context, guarded, claim);
  if (!signal.aborted && !verified.failure && verified.evidence.doubts.length === 0) {
    services.line.passed(job.slot);
    return verified;
  }
  services.line.leave(job.slot);
  if (!goBack || signal.aborted) return verified;
  await goBack();
  return verify(context, guarded, claim);
}
