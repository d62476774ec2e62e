import type { LandedStory, Report } from '../../core/report.ts';
import { plural } from '../../core/text.ts';
import { formatCost, type Status } from '../../core/views.ts';
import { Findings } from './evidence.tsx';
import { useResource } from './hooks.ts';
import { Card, capital, Pill, Problem } from './parts.tsx';
import { href } from './route.ts';
import { apiUrl } from './server.ts';

const RISK_TONES = { high: 'bad', medium: 'warning', low: 'good' };

const factsOf = ({ id, commit, attempts, costUsd, worker }: LandedStory) =>
  [id, commit?.slice(0, 7), plural(attempts, 'attempt'), costUsd && formatCost(costUsd), worker].filter(Boolean);

export function ReportView({ project, status, version }: { project: string; status: Status; version: string }) {
  const { data: report, fault } = useResource<Report>(apiUrl('report', { project }), { version });
  if (!report) return fault ? <Problem fault={fault} /> : null;
  const link = (story: string) => href({ project, tab: 'report', story });
  const titles = new Map(status.stories.map(({ id, title }) => [id, title]));
  const lists = { 'Marked done, not verified': report.unverified, Skipped: report.skipped, 'Still open': report.open };
  return (
    <div class="columns report">
      <div class="stack">
        {report.concerns.length > 0 && (
          <Card title="Needs you">
            {report.concerns.map(({ id, title, reason, restore }) => (
              <article key={id}>
                <a class="title" href={link(id)}>
                  {title}
                </a>
                <p class="muted">
                  {id} · {capital(reason)}
                </p>
                {restore && <code class="command">{restore}</code>}
              </article>
            ))}
          </Card>
        )}
        <Card title="Landed" aside={<small>Riskiest first</small>}>
          {report.landed.length === 0 && <p class="muted">Nothing has landed yet.</p>}
          {report.landed.map((story) => (
            <article key={story.id}>
              <div class="spread">
                <a class="title" href={link(story.id)}>
                  {story.title}
                </a>
                <Pill tone={RISK_TONES[story.risk]}>{story.risk} risk</Pill>
              </div>
              <small>{factsOf(story).join(' · ')}</small>
              <Findings proof={story.proof} flags={story.flags} />
            </article>
          ))}
        </Card>
      </div>
      <div class="stack">
        {Object.entries(lists)
          .filter(([, ids]) => ids.length > 0)
          .map(([title, ids]) => (
            <Card key={title} title={title} aside={<small>{ids.length}</small>}>
              <ul class="rows">
                {ids.map((id) => (
                  <li key={id}>
                    <a href={link(id)}>
                      <span class="what clamp">{titles.get(id)}</span>
                      <small class="clock">{id}</small>
                    </a>
                  </li>
                ))}
              </ul>
            </Card>
          ))}
      </div>
    </div>
  );
}
