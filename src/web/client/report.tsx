import type { LandedStory } from '../../core/landed-story.ts';
import { commitsOf, describeEffort, HEADINGS, withWarnings } from '../../core/landed-words.ts';
import type { Report } from '../../core/report.ts';
import { answerCommand, factsOf, remainders } from '../../core/report-words.ts';
import type { StoryStatus } from '../../core/views.ts';
import type { View } from '../api.ts';
import { remedyApart } from '../words.ts';
import { CommitsCard } from './commits.tsx';
import { Actions } from './controls.tsx';
import { ProofPill, Shown, Warnings } from './evidence.tsx';
import { Freshness } from './freshness.tsx';
import { NeedsCard, type OtherNeed } from './needs.tsx';
import { Card, Pill } from './parts.tsx';
import type { Resource } from './resource.ts';
import { href } from './route.ts';
import { Screenshots } from './screenshots.tsx';
import { reviewActions } from './story-actions.ts';

const RISK_TONES = { high: 'bad', medium: 'warning', low: 'quiet' };

/** A link or a button that has the focus, or is being tapped, stays with its story when the order changes. */
const keyOf = ({ plan, id, title, commits }: LandedStory) => [plan, id, title, commits[0]].join();

function otherNeeds(report: Report, { status, needs }: View): OtherNeed[] {
  const elsewhere = report.concerns.filter(({ state, plan }) => state === 'blocked' && plan && plan !== status?.plan);
  const failed = report.plans.length > 1 ? report.failedRequests.map(remedyApart) : [];
  return [
    ...elsewhere.map((concern) => ({ ...concern, command: answerCommand(concern, report) })),
    ...failed
      .filter(({ reason }) => !needs.some((need) => need.reason === reason))
      .map(({ reason }) => ({ title: 'A request failed', reason })),
  ];
}

export function ReportView({ project, view, resource }: { project: string; view: View; resource: Resource<Report> }) {
  const { data: report } = resource;
  const route = { project, tab: 'report' };
  const stories = new Map(view.status?.stories.map((story) => [story.id, story]));
  // The report is of the whole branch, and only the plan's stories have a screen of their own.
  const inPlan = ({ id, title }: LandedStory) => (stories.get(id)?.title === title ? stories.get(id) : undefined);
  const link = (story?: StoryStatus) => story && href({ ...route, story: story.id });
  const warned = report ? withWarnings(report) : [];
  // Work on the shelf of an open story asks nothing of the user: the next agent starts on it anyway.
  const rest = report
    ? remainders({ ...report, concerns: report.concerns.filter(({ state }) => state !== 'open') })
    : [];
  return (
    <div class="columns report">
      <div class="stack">
        <NeedsCard route={route} view={view} others={report ? otherNeeds(report, view) : []} />
        <Freshness of={resource} />
        {warned.length > 0 && (
          <Card title={HEADINGS.warnings}>
            {warned.map((story) => (
              <article key={keyOf(story)}>
                <a class="title" href={link(inPlan(story))}>
                  {story.title}
                </a>
                <Warnings story={story} />
              </article>
            ))}
          </Card>
        )}
        {report && (
          <Card title="Landed" aside={<small>Riskiest first</small>}>
            {report.landed.length === 0 && <p class="muted">Nothing has landed yet.</p>}
            {report.landed.map((story) => {
              const own = inPlan(story);
              const [facts, ladder] = factsOf(story);
              return (
                <article key={keyOf(story)} aria-label={story.title}>
                  <div class="spread">
                    <a class="title" href={link(own)}>
                      {story.title}
                    </a>
                    <ProofPill story={story} />
                  </div>
                  <small>
                    <b class={RISK_TONES[story.risk]}>{story.risk} risk</b> ·{' '}
                    {[story.id, commitsOf(story), facts].filter(Boolean).join(' · ')}
                  </small>
                  {ladder && <small>First {ladder}</small>}
                  <Shown story={story} />
                  <Screenshots project={project} files={story.shown?.screenshots ?? []} width="phone" />
                  {own?.state === 'done' && view.status?.plan && (
                    <Actions name="actions" actions={reviewActions(own)} small />
                  )}
                </article>
              );
            })}
          </Card>
        )}
      </div>
      {report && (
        <div class="stack">
          {rest.map(({ heading: title, ids }) => (
            <Card key={title} title={title} aside={<small>{ids.length}</small>}>
              <ul class="rows">
                {ids.map((id) => (
                  <li key={id}>
                    <a href={link(stories.get(id))}>
                      <span class="what">
                        <span class="title clamp">{stories.get(id)?.title ?? id}</span>
                        <small>
                          {[id, stories.get(id)?.reason, isShelved(report, id) && 'has shelved work']
                            .filter(Boolean)
                            .join(' · ')}
                        </small>
                      </span>
                    </a>
                  </li>
                ))}
              </ul>
            </Card>
          ))}
          {(report.effort || report.description) && (
            <Card
              title="The branch"
              aside={report.mergedInto && <Pill tone="good">Merged into {report.mergedInto}</Pill>}
            >
              {report.description && <p class="text">{report.description}</p>}
              {report.effort && <p class="muted">{describeEffort(report.effort)}</p>}
            </Card>
          )}
          {report.commits.length > 0 && <CommitsCard project={project} commits={report.commits} />}
        </div>
      )}
    </div>
  );
}

const isShelved = ({ concerns }: Report, id: string) => concerns.some((one) => one.id === id && one.restore);
