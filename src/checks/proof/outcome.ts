// What trying a story's evidence comes to, before its criteria are judged.
import { type Gap, type Proof, UNTESTED } from '../../core/proof.ts';
import type { Changes } from './changes.ts';
import type { Showing } from './criteria.ts';
import { gapAt, telling } from './gaps.ts';

const MOST_PLACES = 20;

export type Outcome = Partial<Proof> & Pick<Proof, 'level'> & { showing?: Partial<Showing> };

/** The first changed line of each stretch. */
function changedPlaces({ sources }: Changes): Gap[] {
  return sources.flatMap((source) => {
    const gaps = telling(source).map((statement) => gapAt(source, statement, statement.node.start, UNTESTED));
    const starts = gaps.filter(({ line }, at) => line - (gaps[at - 1]?.line ?? -9) > 2);
    const [line = 1] = source.lines;
    return starts.length > 0 ? starts : [{ path: source.path, line, change: UNTESTED, code: '' }];
  });
}

export const unshown = (changes: Changes, doubt: string): Outcome => ({
  level: 'none',
  doubt,
  unnoticed: changedPlaces(changes).slice(0, MOST_PLACES),
});
