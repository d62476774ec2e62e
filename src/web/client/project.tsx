import type { Status } from '../../core/views.ts';
import type { Fault } from '../api.ts';
import { runActions, storyActions } from './actions.ts';
import { Activity } from './activity.tsx';
import { ActionBar, Controls } from './controls.tsx';
import { Icon } from './icons.tsx';
import { Loop } from './loop.tsx';
import { Problem } from './parts.tsx';
import { Queued } from './queued.tsx';
import { ReportView } from './report.tsx';
import { href, type Route } from './route.ts';
import { StoryList } from './stories.tsx';
import { StoryScreen } from './story.tsx';
import { useLive } from './stream.ts';
import { Summary } from './summary.tsx';

const TABS = { live: 'Live', stories: 'Stories', report: 'Report' };

/** Changes whenever something that is fetched apart from the stream may have. */
const versionOf = (status: Status | undefined) =>
  `${status?.run?.updatedAt} ${status?.stories.map(({ state }) => state[0]).join('')}`;

interface Props {
  route: Route & { project: string };
  alone: boolean;
  /** Why the list could not read the project. */
  listed?: Fault;
}

export function ProjectScreen({ route, alone, listed }: Props) {
  const { project } = route;
  const { view, entries, connected, fault = view?.fault ?? listed } = useLive(project);
  const status = view?.status;
  const tab = Object.keys(TABS).find((name) => name === route.tab) ?? 'live';
  const story = status?.stories.find(({ id }) => id === route.story);
  const version = versionOf(status);

  return (
    <Controls project={project}>
      <main class="project">
        <header class="top">
          {story ? (
            <a class="round" href={href({ project, tab })} aria-label="Back">
              <Icon name="back" />
            </a>
          ) : alone ? (
            <img src="/icon.svg" alt="" />
          ) : (
            <a class="round narrow-only" href={href({})} aria-label="All projects">
              <Icon name="back" />
            </a>
          )}
          <div class="name">
            <h1>{project}</h1>
            <small>{status?.branch}</small>
          </div>
          {!connected && !fault && <span class="pill warning offline">{view ? 'Reconnecting' : 'Connecting'}</span>}
          {view && status && <ActionBar actions={story ? storyActions(story) : runActions(view)} />}
        </header>
        {fault && <Problem fault={fault} />}
        {view && (
          <Queued amendments={view.amendments.filter((one) => !story || ('story' in one && one.story === story.id))} />
        )}
        {story && <StoryScreen key={story.id} project={project} story={story} version={version} />}
        {view && status && !story && (
          <>
            <Summary project={project} status={status} />
            <nav class="tabs" aria-label="Views">
              {Object.entries(TABS).map(([name, label]) => (
                <a
                  key={name}
                  class={`to-${name}`}
                  href={href({ project, tab: name })}
                  aria-current={name === tab && 'page'}
                >
                  {label}
                </a>
              ))}
            </nav>
            {tab === 'report' ? (
              <ReportView project={project} status={status} version={version} />
            ) : (
              <div class={`columns on-${tab}`}>
                <div class="stack live">
                  <Loop project={project} view={view} version={version} />
                  <Activity entries={entries} showStory={view.slots > 1} />
                </div>
                <StoryList route={{ project, tab }} status={status} notes={view.notes} />
              </div>
            )}
          </>
        )}
      </main>
    </Controls>
  );
}
