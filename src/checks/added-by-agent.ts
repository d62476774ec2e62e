// A story that an agent wrote is work that nobody has asked for.
import type { Check } from '../core/check.ts';

export const addedByAgent: Check = ({ job, story }) =>
  job.sources.some(({ id, source }) => id === story.id && source === 'agent')
    ? [{ kind: 'added-by-agent', consequence: 'note', text: 'an agent added this story to the plan' }]
    : [];
