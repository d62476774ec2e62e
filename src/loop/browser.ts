// Has a browser look at the app: once before the first story, and then at each story's work.
import { citedCheck, describeObstacle, type Seen } from '../core/browser.ts';
import type { Context } from '../core/job.ts';
import type { Claim } from '../core/outcome.ts';
import { copiesOf } from './copies.ts';
import type { Services } from './ports.ts';
import type { StoryContext } from './story-context.ts';

export async function lookAtWork(
  context: StoryContext,
  claim: Claim,
  name: string,
): Promise<(Seen & { earlierChecks: string[] }) | undefined> {
  const { services, workspace, job, signal } = context;
  const { app, testGlobs } = job.settings;
  if (!app) return undefined;
  const { base, work, paths } = await workspace.snapshot();
  const landed = await services.browserChecksIn(base.commit);
  const seen = await (await services.checks()).checkInBrowser({
    ...{ app, base, work, paths, testGlobs, signal },
    cited: (claim.citations ?? []).flatMap((citation) => citedCheck(citation) ?? []),
    landed,
    folder: services.screenshotFolder(`${name}-${job.story}`),
    withCopy: copiesOf(context),
  });
  return { ...seen, earlierChecks: landed };
}

/** Says what keeps a browser from looking, while the user may still be there. The first story may be meant to mend it. */
export async function warnOfApp(services: Services, job: Context, commit: string, signal: AbortSignal): Promise<void> {
  const { app } = job.settings;
  if (!app) return;
  const copying = { services, workspace: services.workspace(job.slot), job, signal };
  const obstacle = await (await services.checks()).tryApp({ app, withCopy: copiesOf(copying) }, commit);
  if (obstacle && !signal.aborted)
    services.emit({
      type: 'notice',
      level: 'warning',
      text: `No browser can look at the app for now. ${describeObstacle(obstacle)}`,
    });
}
