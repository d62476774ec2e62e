import type { ComponentChildren } from 'preact';
import { formatElapsed, formatTime } from '../../core/duration.ts';
import { toneOfEnding } from '../../core/narrate-run.ts';
import { isLive, KILLED } from '../../core/report-words.ts';
import { capital } from '../../core/text.ts';
import { formatCost, type RunStatus, type Status } from '../../core/views.ts';
import type { View } from '../api.ts';
import { withButtons } from '../words.ts';
import { useNow } from './clock.ts';
import { PhasePill, Prose } from './parts.tsx';

const MOST_SEGMENTS = 40;

export function Summary({ view, status, children }: { view: View; status: Status; children: ComponentChildren }) {
  const { run, done, total, stories, warnings } = status;
  return (
    <section class="card summary" aria-label="Summary">
      <div class="spread">
        <p class="count">
          <strong>{done}</strong> of {total} done
        </p>
        {view.phase && <PhasePill phase={view.phase} />}
      </div>
      {total > MOST_SEGMENTS || total === 0 ? (
        <progress value={done} max={Math.max(total, 1)} aria-hidden="true" />
      ) : (
        <div class="segments" aria-hidden="true">
          {stories.map(({ id, state }) => (
            <i key={id} class={state} />
          ))}
        </div>
      )}
      {run && <Figures run={run} isFinished={done === total} />}
      {children}
      {warnings.map((text) => (
        <p key={text} class="callout warning">
          <Prose text={withButtons(text)} />
        </p>
      ))}
    </section>
  );
}

function Figures({ run, isFinished }: { run: RunStatus; isFinished: boolean }) {
  const now = useNow();
  const { wait, ending, lastAction } = run;
  const remedy = ending?.next && ending.reason !== 'done' && withButtons(ending.next);
  return (
    <>
      <p class="figures">
        <span>{formatElapsed((isLive(run) ? now : run.updatedAt) - run.startedAt)}</span>
        <span>{formatCost(run.costUsd, run.costPartial)}</span>
        <span>iteration {run.iterations}</span>
        <span>
          {isLive(run)
            ? `active ${formatElapsed(now - (lastAction?.at ?? run.updatedAt))} ago`
            : `ended ${formatTime(run.updatedAt, now)}`}
        </span>
      </p>
      {run.state === 'waiting' && wait && (
        <p class="callout warning">
          <b>
            Goes on in {formatElapsed(wait.until - now)}, at {formatTime(wait.until, now)}.
          </b>{' '}
          {capital(wait.reason)}
        </p>
      )}
      {run.state === 'interrupted' && !ending && <p class="callout warning">{KILLED}</p>}
      {ending && ending.reason !== 'blocked' && (
        <div
          class={`callout ${ending.reason === 'done' && isFinished ? 'good' : toneOfEnding(ending) === 'bad' ? 'bad' : 'quiet'}`}
        >
          <p>
            <Prose text={ending.message} />
          </p>
          {remedy && (
            <p class="muted remedy">
              <Prose text={remedy} />
            </p>
          )}
        </div>
      )}
    </>
  );
}
