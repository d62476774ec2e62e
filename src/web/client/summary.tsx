import { formatElapsed, formatTime } from '../../core/duration.ts';
import { isLive, KILLED } from '../../core/report-words.ts';
import { formatCost, type RunStatus, type Status } from '../../core/views.ts';
import { useNow } from './hooks.ts';
import { Icon } from './icons.tsx';
import { capital, Phase, Prose } from './parts.tsx';
import { href } from './route.ts';

const MOST_SEGMENTS = 40;
const MOST_BLOCKED = 3;

export function Summary({ project, status }: { project: string; status: Status }) {
  const { run, done, total, stories, warnings } = status;
  const blocked = stories.filter(({ state }) => state === 'blocked');
  return (
    <section class="card summary" aria-label="Summary">
      <div class="spread">
        <p class="count">
          <strong>{done}</strong> of {total} done
        </p>
        <Phase run={run} />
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
      {run && <Figures run={run} />}
      {blocked.slice(0, MOST_BLOCKED).map(({ id, reason }) => (
        <a key={id} class="callout bad spread" href={href({ project, story: id })}>
          <span class="clamp">
            <b>{id} is blocked:</b> {reason}
          </span>
          <Icon name="forward" />
        </a>
      ))}
      {warnings.map((text) => (
        <p key={text} class="callout warning">
          <Prose text={text} />
        </p>
      ))}
    </section>
  );
}

function Figures({ run }: { run: RunStatus }) {
  const now = useNow();
  const { wait, ending, lastAction } = run;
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
        <p class={`callout ${ending.reason === 'done' ? 'good' : 'quiet'}`}>
          <Prose text={`${ending.message} ${ending.reason === 'done' ? '' : (ending.next ?? '')}`} />
        </p>
      )}
    </>
  );
}
