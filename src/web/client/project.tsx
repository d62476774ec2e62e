import { useRef } from 'preact/hooks';
import type { Report } from '../../core/report.ts';
import { isLive } from '../../core/report-words.ts';
import type { Status } from '../../core/views.ts';
import type { Fault, View } from '../api.ts';
import { Activity } from './activity.tsx';
import { StoppedAt } from './clock.ts';
import { Actions, Controls } from './controls.tsx';
import { ProofTally } from './evidence.tsx';
import { Freshness, OutOfDate } from './freshness.tsx';
import { Icon } from './icons.tsx';
import { Loop } from './loop.tsx';
import { NeedLinks } from './needs.tsx';
import { Problem } from './parts.tsx';
import { Queued } from './queued.tsx';
import { ReportView } from './report.tsx';
import { useResource } from './resource.ts';
import { href, type Route } from './route.ts';
import { runActions } from './run-actions.ts';
import { apiUrl, faultOf } from './server.ts';
import { StoryList } from './stories.tsx';
import { StoryScreen } from './story.tsx';
import { storyActions } from './story-actions.ts';
import { type Live, useLive } from './stream.ts';
import { Summary } from './summary.tsx';

const TABS = { live: 'Live', stories: 'Stories', report: 'Report' };

/** Changes whenever something that is fetched apart from the stream may have. */
const versionOf = ({ status, needs }: View) =>
  `${status?.run?.updatedAt} ${needs.length} ${status?.stories.map(({ state, commit }) => commit ?? state).join()}`;

/** In the morning, the report is what the user has come for. */
function firstTab({ status, needs }: View): string {
  const isOver = !status?.run || !isLive(status.run);
  return isOver && (needs.length > 0 || !!status?.done) ? 'report' : 'live';
}

interface Props {
  route: Route & { project: string };
  alone: boolean;
  /** Why the list could not read the project. */
  listed?: Fault;
}

export function ProjectScreen({ route, alone, listed }: Props) {
  const { project } = route;
  const { view, entries, lostAt, fault = view?.fault ?? listed } = useLive(project);
  const status = view?.status;
  // Chosen once, so that the end of a run does not take the view from under the user.
  const opening = useRef<string | undefined>(undefined);
  opening.current ??= view && firstTab(view);
  const tab = Object.keys(TABS).find((name) => name === route.tab) ?? opening.current ?? 'live';
  const story = status?.stories.find(({ id }) => id === route.story);
  const showLive = () => location.assign(href({ project, tab: 'live' }));

  return (
    <Controls project={project} onStarted={showLive}>
      <StoppedAt.Provider value={lostAt}>
        <main class={lostAt === undefined ? 'project' : 'project old'}>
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
            {view && status && (
              <Actions name="action-bar" actions={story ? storyActions(story, view) : runActions(view)} />
            )}
          </header>
          {view && lostAt !== undefined && <OutOfDate since={lostAt} />}
          {fault && <Problem fault={fault} />}
          {!view && !fault && <Freshness of={{ fault: lostAt === undefined ? undefined : faultOf(undefined) }} />}
          {view && (
            <Queued
              amendments={view.amendments.filter((one) => !story || ('story' in one && one.story === story.id))}
            />
          )}
          {view && story && (
            <StoryScreen key={story.id} project={project} story={story} view={view} version={versionOf(view)} />
          )}
          {view && status && !story && (
            <Overview project={project} tab={tab} view={view} status={status} entries={entries} />
          )}
        </main>
      </StoppedAt.Provider>
    </Controls>
  );
}

function Overview(props: { project: string; tab: string; view: View; status: Status; entries: Live['entries'] }) {
  const { project, tab, view, status, entries } = props;
  const version = versionOf(view);
  const report = useResource<Report>(tab === 'report' ? apiUrl('report', { project }) : undefined, { version });
  return (
    <>
      <Summary view={view} status={status}>
        {tab === 'report' ? (
          report.data && <ProofTally report={report.data} />
        ) : (
          <NeedLinks project={project} needs={view.needs} />
        )}
      </Summary>
      <nav class="tabs" aria-label="Views">
        {Object.entries(TABS).map(([name, label]) => (
          <a key={name} class={`to-${name}`} href={href({ project, tab: name })} aria-current={name === tab && 'page'}>
            {label}
          </a>
        ))}
      </nav>
      {tab === 'report' ? (
        <ReportView project={project} view={view} resource={report} />
      ) : (
        <div class={`columns on-${tab}`}>
          <div class="stack live">
            <Loop project={project} view={view} version={version} />
            <Activity entries={entries} showStory={view.slots > 1} />
          </div>
          <StoryList route={{ project, tab }} status={status} view={view} />
        </div>
      )}
    </>
  );
}
