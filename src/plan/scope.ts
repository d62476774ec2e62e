// Sections and groups that rule their tasks out, such as "Out of scope".
import { clip } from '../core/text.ts';
import type { Entry } from './format.ts';
import type { Source } from './source.ts';

const RULED_OUT = new RegExp(
  '^(?:(?:explicitly|currently) )?(?:out of scope|not in scope|non ?goals?|deferred|postponed|optional|stretch|icebox|' +
    'nice to haves?|wish ?list|parking lot|parked|someday|(?:maybe |for )?later|future|post (?:mvp|launch|v\\d+)|on hold|cancell?ed|dropped|rejected|' +
    'descoped|excluded|skipped|abandoned|not (?:now|planned|doing)|(?:won ?t|will not|do not|don ?t) (?:do|fix|have|build|pick|implement))' +
    '(?: (?:future|tasks?|items?|work|stories|features?|goals?|ideas?|extras?|enhancements?|improvements?|considerations?|steps?|phases?|these|this|yet|now))*' +
    '(?: (?:for|to|until|in) (?:now|later|the|this|next|a|v\\d|mvp|phase)\\b.*)?$',
);

/** Whether a heading rules out the tasks below it: `Phase 4 (optional)` does, and `Optional arguments` does not. */
export const rulesOut = (heading: string): boolean =>
  heading
    .slice(0, 120)
    .toLowerCase()
    .split(/[:()[\]/,&–—]| - /)
    .some((part) =>
      RULED_OUT.test(
        part
          .replace(/^[^\p{L}]+/u, '')
          .replace(/[^\p{L}\d]+/gu, ' ')
          .trim(),
      ),
    );

/** An open story in such a `section` is skipped. Only a move takes it out of there. */
export function ruleOut(source: Source, entry: Entry, section: string | undefined): Entry {
  if (section === undefined) return entry;
  const mark: Entry['mark'] = (state) => {
    if (state === 'done') return entry.mark(state);
    const problem = `this story stands under "${clip(section, 60)}", so it is skipped`;
    throw source.fault(entry.offset, problem, 'To have it built, move it out of there.');
  };
  return { ...entry, mark, ...(entry.state === 'open' && { state: 'skipped', conflicted: false, warnings: [] }) };
}
