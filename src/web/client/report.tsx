import { commitsOf, describeEffort, HEADINGS, withWarnings } from '../../core/landed-words.ts';
import type { Report } from '../../core/report.ts';
import { factsOf, remainders } from '../../core/report-words.ts';
import type { Status } from '../../core/views.ts';
import { CommitsCard } from './commits.tsx';
import { Shown, Warnings } from './evidence.tsx';
import { useResource } from './hooks.ts';
import { Card, capital, Pill, Problem } from './parts.tsx';
import { href } from './route.ts';
import { Screenshots } from './screenshots.tsx';
import { apiUrl } from './server.ts';

const RISK_TONES = { high: 'bad', medium: 'warning', low: 'good' };

export function ReportView({ project, status, version }: { project: string; status: Status; version: string }) {
  const { data: report, fault } = useResource<Report>(apiUrl('report', { project }), { version });
  if (!report) return fault ? <Problem fault={fault} /> : null;
  const titles = new Map(status.stories.map(({ id, title }) => [id, title]));
  // The report is of the whole branch, and only the plan's stories have a screen of their own.
  const link = (story: string, title = titles.get(story)) =>
    titles.get(story) === title ? href({ project, tab: 'report', story }) : undefined;
  const warned = withWarnings(report);
  return (
    <div class="columns report">
      <div class="stack">
        {report.concerns.length + report.failedRequests.length + report.keptAside.length > 0 && (
          <Card title="Needs you">
            {report.concerns.map(({ id, title, reason, restore }) => (
              <article key={id}>
                <a class="title" href={link(id, title)}>
                  {title}
                </a>
                <p class="muted">
                  {id} · {capital(reason)}
                </p>
                {restore && <code class="command">{restore}</code>}
              </article>
            ))}
            {report.failedRequests.map((text) => (
              <article key={text}>
                <p>{text}</p>
              </article>
            ))}
            {report.keptAside.map(({ text, saved, restore }) => (
              <article key={saved}>
                <p>{text}</p>
                <code class="command">{restore}</code>
              </article>
            ))}
          </Card>
        )}
        {warned.length > 0 && (
          <Card title={HEADINGS.warnings}>
            {warned.map((story, index) => (
              <article key={index}>
                <a class="title" href={link(story.id, story.title)}>
                  {story.title}
                </a>
                <Warnings story={story} />
              </article>
            ))}
          </Card>
        )}
        <Card title="Landed" aside={<small>Riskiest first</small>}>
          {report.landed.length === 0 && <p class="muted">Nothing has landed yet.</p>}
          {report.landed.map((story, index) => (
            <article key={index}>
              <div class="spread">
                <a class="title" href={link(story.id, story.title)}>
                  {story.title}
                </a>
                <Pill tone={RISK_TONES[story.risk]}>{story.risk} risk</Pill>
              </div>
              <small>{[story.id, commitsOf(story), ...factsOf(story)].join(' · ')}</small>
              <Shown story={story} />
              <Screenshots project={project} files={story.shown?.screenshots ?? []} width="phone" />
            </article>
          ))}
        </Card>
      </div>
      <div class="stack">
        {(report.effort || report.description) && (
          <Card
            title="The branch"
            aside={report.mergedInto && <Pill tone="good">Merged into {report.mergedInto}</Pill>}
          >
            {report.description && <p class="text">{report.description}</p>}
            {report.effort && <p class="muted">{describeEffort(report.effort)}</p>}
          </Card>
        )}
        {remainders(report).map(({ heading: title, ids }) => (
          <Card key={title} title={title} aside={<small>{ids.length}</small>}>
            <ul class="rows">
              {ids.map((id) => (
                <li key={id}>
                  <a href={link(id)}>
                    <span class="what clamp">{titles.get(id) ?? id}</span>
                    <small class="clock">{id}</small>
                  </a>
                </li>
              ))}
            </ul>
          </Card>
        ))}
        {report.commits.length > 0 && <CommitsCard project={project} commits={report.commits} />}
      </div>
    </div>
  );
}
