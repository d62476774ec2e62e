import { sameBytes } from '../core/carry-over.ts';
import { untilWritten } from '../core/changed-meanwhile.ts';
import { sameStory } from '../core/identity.ts';
import type { PlanFiles, Story } from '../core/plan.ts';
import type { Services, Workspace } from './ports.ts';

/** Takes back the mark and the entry that were written for a commit that was not made. What was saved since stays. */
export function undoRecord(
  { planFiles: files }: Workspace,
  parsePlan: Services['parsePlan'],
  { story, before, after }: { story: Story; before: PlanFiles; after: PlanFiles },
): Promise<void> {
  async function unmarked(bytes: Uint8Array | undefined) {
    if (!before.plan || !bytes || sameBytes(bytes, after.plan?.bytes)) return before.plan;
    const plan = await parsePlan(before.plan.file, bytes, before.plan.list).catch(() => undefined);
    const twin = sameStory(plan, story) ?? plan?.stories.find(({ id }) => id === story.id);
    return twin ? plan?.mark(twin.id, story.state === 'done' ? 'done' : 'open') : plan;
  }
  const entry = after.progress?.slice(before.progress?.length) ?? '';
  return untilWritten(async () => {
    const left = files.read();
    if (!files.areShared) return files.write(before, left);
    const progress = left.progress === after.progress ? before.progress : left.progress?.replace(entry, '');
    files.write({ plan: await unmarked(left.plan), progress }, left);
  });
}
