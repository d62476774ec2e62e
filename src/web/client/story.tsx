import type { Attempt } from '../../app/views/story-attempts.ts';
import type { StoryDetail } from '../../app/views/story-detail.ts';
import { formatDuration, formatTime } from '../../core/duration.ts';
import type { StoryState } from '../../core/state.ts';
import { capital, oneLine } from '../../core/text.ts';
import { formatCost, type StoryStatus } from '../../core/views.ts';
import type { Phase, View } from '../api.ts';
import { reasonAlone } from '../words.ts';
import { useNow } from './clock.ts';
import { DiffCard } from './diff.tsx';
import { EvidenceCard, GatePills } from './evidence.tsx';
import { Freshness } from './freshness.tsx';
import { Reason } from './needs.tsx';
import { Card, Mark, Output, PhasePill } from './parts.tsx';
import { useResource } from './resource.ts';
import { Screenshots } from './screenshots.tsx';
import { apiUrl } from './server.ts';
import { isAbout } from './story-actions.ts';

const TONES: Record<StoryState, Phase['tone']> = {
  open: 'quiet',
  running: 'active',
  done: 'good',
  blocked: 'bad',
  skipped: 'quiet',
};

export function StoryScreen(props: { project: string; story: StoryStatus; view: View; version: string }) {
  const { project, story, view, version } = props;
  const needs = view.needs.filter((need) => isAbout(need, story));
  const place = view.agents.find((agent) => agent.story === story.id)?.queue?.text;
  const { id, title, state, reason } = story;
  const url = apiUrl('story', { project, story: id });
  // The reason for a rejection, or an answer, is recorded a moment after the story has reopened.
  const poll = state === 'running' || state === 'open';
  const resource = useResource<StoryDetail>(url, { version, poll });
  const detail = resource.data;
  const screenshots = detail?.landed?.shown?.screenshots ?? [];
  const diffs = detail?.diff ? [detail.diff, ...detail.earlierDiffs] : [];
  return (
    <div class="columns story">
      <div class="stack">
        <section class="card" aria-label="Story">
          <div class="spread">
            <small>{id}</small>
            <PhasePill phase={{ tone: TONES[state], word: capital(state) }} />
          </div>
          <h2 class="headline">{title}</h2>
          {needs.map((need, index) => (
            <Reason key={index} need={need} />
          ))}
          {reason && state !== 'blocked' && <p class="callout quiet">{capital(reason)}</p>}
          {place && <p class="callout active">{capital(place)}</p>}
          {detail && <Brief detail={detail} />}
        </section>
        <Freshness of={resource} />
        {screenshots.length > 0 && (
          <Card title="In the browser">
            <Screenshots project={project} files={screenshots} />
          </Card>
        )}
        {detail?.landed && <EvidenceCard story={detail.landed} />}
        {detail && (
          <Card title="Attempts">
            {detail.attempts.length === 0 && (
              <p class="muted">{detail.landed ? 'None is on record here.' : 'No agent has worked on it.'}</p>
            )}
            <ol class="attempts">
              {detail.attempts.map((attempt, index) => (
                <AttemptRow key={index} attempt={attempt} number={index + 1} />
              ))}
            </ol>
            {detail.restore && (
              <p class="muted remedy">
                To bring its shelved work back: <code class="command">{detail.restore}</code>
              </p>
            )}
          </Card>
        )}
      </div>
      <div class="stack">
        {diffs.map((diff) => (
          <DiffCard key={diff.commit} diff={diff} isOneOfSeveral={diffs.length > 1} />
        ))}
      </div>
    </div>
  );
}

function Brief({ detail: { description, criteria, advice, landed } }: { detail: StoryDetail }) {
  // Those that its evidence speaks of are listed there.
  const others = criteria.filter((text) => !landed?.criteria.some((one) => oneLine(one.text) === oneLine(text)));
  return (
    <>
      {description && <p class="text">{description}</p>}
      {others.length > 0 && (
        <ul class="criteria">
          {others.map((text, index) => (
            <li key={index}>{text}</li>
          ))}
        </ul>
      )}
      {advice && (
        <p class="quote">
          <b>You:</b> {advice}
        </p>
      )}
    </>
  );
}

const RESULTS: Record<Attempt['result'], [StoryState, string]> = {
  running: ['running', 'under way'],
  landed: ['done', 'landed'],
  failed: ['blocked', 'failed'],
  blocked: ['blocked', 'blocked'],
  returned: ['blocked', 'sent back'],
  deferred: ['skipped', 'put off'],
  interrupted: ['skipped', 'interrupted'],
};

function AttemptRow({ attempt, number }: { attempt: Attempt; number: number }) {
  const now = useNow();
  const { result, startedAt, endedAt, engine, worker, costUsd, reason, output, summary, gates, guards } = attempt;
  const [state, word] = RESULTS[result];
  const took = formatDuration((endedAt ?? now) - startedAt);
  const facts = [formatTime(startedAt, now), took, worker ? `${engine} on ${worker}` : engine];
  return (
    <li>
      <Mark state={state} label={word} />
      <div class="what">
        <h3>
          Attempt {number} {word}
        </h3>
        <small>{[...facts, ...(costUsd === undefined ? [] : [formatCost(costUsd)])].join(' · ')}</small>
        {gates.length > 0 && <GatePills gates={gates} />}
        {guards.map((text, index) => (
          <p key={index} class="callout warning">
            {capital(text)}
          </p>
        ))}
        {reason && <p>{capital(reasonAlone(reason))}</p>}
        {output && <Output text={output} />}
        {summary && <p class="quote">{summary}</p>}
      </div>
    </li>
  );
}
