// How the user lets a story commit a file that a guard would refuse.
import type { Snapshot } from '../core/check.ts';
import { shellQuote } from '../core/text.ts';
import { matches } from '../sys/globs.ts';

/** All that it takes to tell whether work may be pushed. */
export interface PushInput extends Pick<Snapshot, 'newContent'> {
  story: { id: string };
  grants: { allow: readonly string[] };
}

export const isAllowed = ({ grants: { allow } }: Pick<PushInput, 'grants'>, path: string): boolean =>
  allow.includes(path) || matches(path, allow);

/** The part of a finding that says what is wrong with `path`, and how to allow it. */
export const allowable = ({ story }: Pick<PushInput, 'story'>, path: string, wrong: string, aim = 'allow that') => ({
  text: `${wrong} (to ${aim}: ralph story retry ${shellQuote(story.id)} --allow ${shellQuote(path)})`,
  isAllowable: true,
});
