// What browser checks add to a proof. They get step 1 and citations: Ralph breaks nothing under them.
import path from 'node:path';
import type { Seen } from '../../core/browser.ts';
import { NEVER_RAN, type Proof } from '../../core/proof.ts';
import { listOf } from '../../core/text.ts';

/** A check, or a helper in a folder that is there for checks. */
export const isOfChecks = (file: string, { checks }: Seen): boolean =>
  checks.some(
    (check) =>
      file === check ||
      (path.dirname(file) === path.dirname(check) && /(?:^|\/)(?:[\w-]*checks?|e2e)\/[^/]*$/.test(check)),
  );

export function withBrowser<T extends Partial<Proof>>(
  found: T,
  sources: readonly string[],
  { evidence, screenshots }: Seen,
): T {
  const { level, unnoticed = [], notTried = [], doubt } = found;
  if (evidence.length === 0 || level === 'shown') return { ...found, screenshots };
  // Tests that run outside a browser rightly leave the screens to it.
  const isLeftToBrowser = ({ path: file, change }: Proof['unnoticed'][number]) =>
    change === NEVER_RAN && /\.[jt]sx$/.test(file);
  const [gaps, untried] =
    level === 'partial'
      ? [unnoticed.filter((gap) => !isLeftToBrowser(gap)), unnoticed.filter(isLeftToBrowser).map((gap) => gap.path)]
      : [[], sources];
  const isPartial = level === 'partial' && (gaps.length > 0 || doubt !== undefined);
  return {
    ...found,
    level: isPartial ? 'partial' : 'shown',
    doubt: isPartial ? doubt : undefined,
    couldNotRun: undefined,
    unnoticed: gaps,
    notTried: [...notTried, ...(untried.length > 0 ? [`no breaks tried in ${listOf([...new Set(untried)], 3)}`] : [])],
    screenshots,
  };
}
