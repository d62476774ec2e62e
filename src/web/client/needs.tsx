import { HEADINGS } from '../../core/landed-words.ts';
import { capital } from '../../core/text.ts';
import type { Need, View } from '../api.ts';
import { Actions } from './controls.tsx';
import { Icon } from './icons.tsx';
import { Card, Prose } from './parts.tsx';
import { href, type Route } from './route.ts';
import { isAbout, needActions } from './story-actions.ts';

const MOST_LINKS = 2;

const LEADS: Record<Need['kind'], string> = {
  question: 'asks',
  blocked: 'is blocked',
  skipped: 'is skipped',
  failed: 'A request failed',
  kept: 'Kept aside',
  plan: 'The plan is stuck',
};

const storyOf = (need: Need) => ('story' in need ? need.story : undefined);

const leadOf = (need: Need) =>
  need.kind === 'failed' || !('story' in need) ? LEADS[need.kind] : `${need.story.id} ${LEADS[need.kind]}`;

/** A button that has the focus, or is being tapped, stays with its need when another comes or goes. */
const keyOf = (need: Need) => [leadOf(need), storyOf(need)?.title, need.reason].join();

/** The reason, and under it the remedy where no button is one. */
export const Reason = ({ need }: { need: Need }) => (
  <>
    <p class="callout bad">
      <b>{leadOf(need)}:</b> {need.reason}
    </p>
    {need.remedy && (
      <p class="muted remedy">
        <Prose text={need.remedy} />
      </p>
    )}
  </>
);

/** For the views that do not list them. */
export function NeedLinks({ project, needs }: { project: string; needs: Need[] }) {
  const report = href({ project, tab: 'report' });
  return (
    <>
      {needs.slice(0, MOST_LINKS).map((need, index) => (
        <a key={index} class="callout bad spread" href={report}>
          <span class="clamp">
            <b>{leadOf(need)}:</b> {need.reason}
          </span>
          <Icon name="forward" />
        </a>
      ))}
      {needs.length > MOST_LINKS && (
        <a class="callout bad spread" href={report}>
          <b>{needs.length - MOST_LINKS} more</b>
          <Icon name="forward" />
        </a>
      )}
    </>
  );
}

/** What another plan on the branch needs. The page steers one plan, so these come with a command. */
export interface OtherNeed {
  title: string;
  reason: string;
  command?: string;
}

export function NeedsCard({ route, view, others }: { route: Route; view: View; others: OtherNeed[] }) {
  const count = view.needs.length + others.length;
  if (count === 0) return null;
  return (
    <Card title={HEADINGS.needs} name="needs" aside={<small>{count}</small>}>
      {view.needs.map((need) => {
        const story = view.status?.stories.find((one) => isAbout(need, one));
        const title = storyOf(need)?.title;
        return (
          <article key={keyOf(need)} aria-label={title ?? leadOf(need)}>
            {title && (
              <a class="title" href={story && href({ ...route, story: story.id })}>
                {title}
              </a>
            )}
            <Reason need={need} />
            <Actions name="actions" actions={needActions(need, view)} />
            {need.kind === 'kept' && !need.edit && (
              <>
                <Command what="To bring it back" command={need.restore} />
                <Command what="To let it go" command={need.discard} />
              </>
            )}
          </article>
        );
      })}
      {others.map(({ title, reason, command }, index) => (
        <article key={index}>
          <p class="title">{title}</p>
          <p class="callout bad">{capital(reason)}</p>
          {command && <Command what="It is in another plan. To answer" command={command} />}
        </article>
      ))}
    </Card>
  );
}

const Command = ({ what, command }: { what: string; command: string }) => (
  <p class="muted remedy">
    {what}: <code class="command">{command}</code>
  </p>
);
