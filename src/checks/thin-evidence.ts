// Work for which green gates say little.
import type { Check } from '../core/check.ts';
import { checksWork } from '../core/judge.ts';

export const thinEvidence: Check = ({ job, gates, paths, claim }) => {
  // For a loop without a plan, the user has said what counts as finished.
  const hasStory = job.settings.source !== 'prompt';
  const doubts = {
    'no-gate': hasStory && !gates.some(checksWork) && 'no gate checked it',
    'no-change': hasStory && paths.length === 0 && 'it changed nothing',
    'story-unnamed': claim.unnamed && 'the agent did not say which story it chose',
  };
  return Object.entries(doubts).flatMap(([kind, text]) => (text ? { kind, consequence: 'review', text } : []));
};
