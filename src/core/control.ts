import type { Message, TextSource } from './messages.ts';
import type { NewStory } from './plan.ts';

/** A request that changes the plan or the branch, so it waits until neither is in use. */
export type Amendment = (
  | { kind: 'add'; story: NewStory }
  | { kind: 'done'; story: string }
  | { kind: 'reopen'; story: string }
  | { kind: 'split'; story: string; parts: NewStory[] }
  /** Ralph sets `reverted`, once it has. */
  | { kind: 'reject'; story: string; reason: string; reverted?: string[] }
  /** `edit` names an edit of the plan that was kept aside. */
  | { kind: 'apply'; edit: string }
) & {
  /** Its story left the plan while it waited, and that id may now be another's. */
  isGone?: boolean;
};

/** What the parts of a split story inherit, beside its text. */
export interface Bequest {
  skipped?: boolean;
  source?: Exclude<TextSource, 'user'>;
  allow?: string[];
  question?: string;
  messages?: Message[];
}

/** What the user can ask of a run. */
export type Control =
  | { kind: 'pause' }
  | { kind: 'continue' }
  | { kind: 'stop'; now?: boolean }
  | { kind: 'say'; text: string }
  /** Takes back the note that has this text. */
  | { kind: 'unsay'; text: string }
  | { kind: 'skip'; story: string }
  /** `allow` are gate files that the story may change from now on. `source` is that of a note which is not the user's. */
  | { kind: 'retry'; story: string; note?: string; allow?: string[]; source?: 'outside' }
  /** Mends a landed story. Unless `text` is the user's, it grants nothing. */
  | { kind: 'fix'; story: string; text: string; source?: TextSource }
  | Amendment;

/** Ralph's own word to the next run, about what a command has done between runs. */
type Outcome =
  | { kind: 'reverted'; story: string; reason: string; commits: string[] }
  | { kind: 'amended'; story: string; bequest?: Bequest };

export type AnyControl = Control | Outcome;

export const isAmendment = (control: AnyControl): control is Amendment =>
  ['add', 'done', 'reopen', 'split', 'reject', 'apply'].includes(control.kind);

/** What was asked for, to follow "Could not". */
export function wishOf(amendment: Amendment): string {
  if (amendment.kind === 'apply') return 'apply the edit that was kept aside';
  if (amendment.kind === 'add') return `add "${amendment.story.title}"`;
  return amendment.kind === 'done' ? `mark ${amendment.story} done` : `${amendment.kind} ${amendment.story}`;
}

export const STORY_GONE = 'that story is no longer in the plan';

/** The request, with the ids that its stories have now. Undefined where the story that it is about has gone. */
export function readdress<T extends AnyControl>(control: T, ids: ReadonlyMap<string, string>): T | undefined {
  if (control.kind === 'add') {
    const dependsOn = control.story.dependsOn?.flatMap((id) => ids.get(id) ?? []);
    return { ...control, story: { ...control.story, dependsOn } };
  }
  if (!('story' in control)) return control;
  const story = ids.get(control.story);
  if (story === undefined) return undefined;
  if (control.kind !== 'split') return { ...control, story };
  // Parts without ids name each other by the positions that they will have.
  const { parts, story: first } = control;
  const moved = (id: string) => {
    const offset = Number(id) - Number(first);
    return parts[offset] && !parts[offset].id ? String(Number(story) + offset) : (ids.get(id) ?? id);
  };
  return { ...control, story, parts: parts.map((part) => ({ ...part, dependsOn: part.dependsOn?.map(moved) })) };
}

/** One whose story has gone keeps its place in the queue, and is refused in its turn. */
export const readdressAll = (amendments: readonly Amendment[], ids: ReadonlyMap<string, string>): Amendment[] =>
  amendments.map((one) => (one.isGone ? one : (readdress(one, ids) ?? { ...one, isGone: true })));
