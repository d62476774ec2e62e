// A story that an agent wrote is work that nobody has asked for.
import type { Check } from '../core/check.ts';
import { ADDED_BY_AGENT } from '../core/finding.ts';

export const addedByAgent: Check = ({ job, story }) =>
  job.sources.some(({ id, source }) => id === story.id && source === 'agent') ? [ADDED_BY_AGENT] : [];
