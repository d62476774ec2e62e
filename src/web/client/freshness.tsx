// How the page says that it waits for Ralph, or has not heard from it.
import { useContext } from 'preact/hooks';
import { formatTime } from '../../core/duration.ts';
import { StoppedAt, serverTime } from './clock.ts';
import { Problem, Since } from './parts.tsx';
import type { Resource } from './resource.ts';

export const OutOfDate = ({ since }: { since: number }) => (
  <p class="callout warning out-of-date">
    <b role="status">Out of date. Reconnecting…</b> This is from {formatTime(since, serverTime())},{' '}
    <StoppedAt.Provider value={undefined}>
      <Since at={since} />
    </StoppedAt.Provider>{' '}
    ago.
  </p>
);

/** Stands above a resource's data, or in its place. */
export function Freshness({ of: { data, fault, oldSince } }: { of: Resource<unknown> }) {
  const isSaidAlready = useContext(StoppedAt) !== undefined;
  if (fault && (!data || fault.status > 0)) return <Problem fault={fault} />;
  if (!data) return <p class="muted loading">Loading…</p>;
  return oldSince === undefined || isSaidAlready ? null : <OutOfDate since={oldSince} />;
}
