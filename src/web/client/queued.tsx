import type { Amendment } from '../../core/control.ts';

const FATES = { done: 'marked done', reopen: 'reopened', split: 'split', reject: 'reverted' };

const fateOf = (amendment: Amendment) =>
  amendment.kind === 'add'
    ? `“${amendment.story.title}” will be added`
    : amendment.kind === 'apply'
      ? 'The edit that was kept aside will be applied'
      : `${amendment.story} will be ${FATES[amendment.kind]}`;

/** A change can wait for as long as an iteration takes, and must not look lost meanwhile. */
export const Queued = ({ amendments }: { amendments: Amendment[] }) => (
  <>
    {amendments.map((amendment, index) => (
      <p key={index} class="callout active">
        {fateOf(amendment)} before the next iteration.
      </p>
    ))}
  </>
);
