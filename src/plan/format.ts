import type { NewStory, Plan, Story } from '../core/plan.ts';
import type { Splice } from '../sys/text.ts';
import type { Source } from './source.ts';

/** A story as it is written: its id may be missing or taken, and `dependsOn` may name anything. */
export interface Entry extends Omit<Story, 'id' | 'idKind'> {
  id?: string;
  /** The id is that of a `Task 1.2:` heading. */
  isTask?: boolean;
  /** Positions of the entries that the layout makes a part of this one. It waits for them. */
  parts?: number[];
  /** Where it starts in the text. */
  offset: number;
  /** One done marker says done, and another says open. */
  conflicted?: boolean;
  /** Each continues a sentence that begins with the story's id. */
  warnings: string[];
  mark(state: 'done' | 'open'): Splice[];
  annotate(notes: string): Splice[];
  /** Only asked of an entry that has dependencies. */
  setDependencies(references: string[]): Splice[];
}

export type Stories = Pick<Outline, 'entries' | 'append' | 'replace'>;

/** What a format finds in a file. Ids, dependencies, encodings and the checking of edits are not its concern. */
export interface Outline extends Pick<Plan, 'project' | 'description' | 'branchName' | 'gates' | 'warnings'> {
  entries: Entry[];
  append(story: NewStory): Splice[];
  replace(index: number, stories: NewStory[]): Splice[];
}

/** Throws `source.fault(...)` where the text is no plan in its format. */
export type Reader = (source: Source) => Outline;
