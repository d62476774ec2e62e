// What browser checks add to a proof. They get step 1 and citations: Ralph breaks nothing under them.
import { isInterface, type Seen } from '../../core/browser.ts';
import { type Gap, NEVER_RAN } from '../../core/proof.ts';
import { listOf } from '../../core/text.ts';
import type { SourceChange } from './changes.ts';
import type { Outcome } from './outcome.ts';

export function withBrowser(found: Outcome, sources: readonly SourceChange[], seen: Seen): Outcome {
  const { level, unnoticed = [], notTried = [], doubt } = found;
  const { evidence, scripts, screenshots } = seen;
  if (evidence.length === 0 || level === 'shown') return { ...found, screenshots };
  // A check speaks for the screens, for what its pages load, and for the one file without which it fails.
  const isReached = (path: string) =>
    sources.length === 1 ||
    isInterface(path) ||
    scripts.some((script) => `/${path}`.endsWith(script) || script.endsWith(`/${path}`)) ||
    !sources.find((source) => source.path === path)?.parsed;
  const isLeftToBrowser = ({ path, change }: Gap) => isReached(path) && (level === 'none' || change === NEVER_RAN);
  const gaps = unnoticed.filter((gap) => !isLeftToBrowser(gap));
  const others = level === 'none' ? sources.filter(({ path }) => !isReached(path)).map(({ path }) => path) : [];
  const rest = others.length > 0 ? `no test shows ${listOf(others, 3)}` : level === 'partial' ? doubt : undefined;
  const untried = [...new Set(unnoticed.filter(isLeftToBrowser).map(({ path }) => path))];
  return {
    ...found,
    level: gaps.length > 0 || rest ? 'partial' : 'shown',
    doubt: rest,
    couldNotRun: undefined,
    unnoticed: gaps,
    notTried: [...notTried, ...(untried.length > 0 ? [`no breaks tried in ${listOf(untried, 3)}`] : [])],
    screenshots,
  };
}
