import { asksForBrowser } from '../../core/browser.ts';
import type { ProofInput } from '../../core/check.ts';
import type { Proof } from '../../core/proof.ts';
import { type Changes, readChanges } from './changes.ts';
import { judgeCriteria } from './criteria.ts';
import { withBrowser } from './in-browser.ts';
import { type Outcome, unshown } from './outcome.ts';
import { tryEvidence } from './steps.ts';

async function outcomeOf(input: ProofInput, changes: Changes): Promise<Outcome> {
  const { gates, isRefactoring, signal } = input;
  if (changes.sources.length === 0) return { level: 'exempt' };
  const hasEvidence = changes.testFiles.length > 0 || isRefactoring || gates.some(({ ofStory }) => ofStory);
  if (!hasEvidence || gates.length === 0) return unshown(changes, 'no test comes with the work');
  const once = (isInstalled: boolean) =>
    input.withCopy(input.work.commit, isInstalled, (copy) => tryEvidence(input, changes, copy));
  const outcome = await once(false);
  // The user's own dependencies may not work from another folder.
  return outcome.couldNotRun && !signal.aborted ? once(true) : outcome;
}

export async function prove(input: ProofInput): Promise<Proof> {
  const { base, work, testGlobs, criteria, citations, gates, seen } = input;
  const began = Date.now();
  const paths = input.paths.filter((file) => !seen?.checks.includes(file));
  const changes = await readChanges(base, work, paths, testGlobs, input.isRefactoring);
  const outcome = await outcomeOf(input, changes);
  const { showing, ...found } = seen ? withBrowser(outcome, changes.sources, seen) : outcome;
  const judged = judgeCriteria(criteria, { gates, citations, seen, verified: [], hasPassed: () => false, ...showing });
  const isOwed = (text: string) => found.level === 'shown' || (found.level === 'exempt' && asksForBrowser(text));
  const level = judged.some(({ state, text }) => state === 'not-shown' && isOwed(text)) ? 'partial' : found.level;
  return {
    unnoticed: [],
    screenshots: [],
    notTried: [],
    noticed: 0,
    ...found,
    level,
    criteria: judged,
    ms: Date.now() - began,
  };
}
