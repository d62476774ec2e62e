import { digestOf, type Identity } from './identity.ts';

/** A story as its plan file has it. */
export interface Story {
  /** Unique within its plan. */
  id: string;
  /** Where the id came from, which decides the commit subject: `task` is a Markdown `Task 1.2:` heading. */
  idKind: 'declared' | 'task' | 'position';
  title: string;
  description?: string;
  criteria: string[];
  /** The fields under other keys, for the agent to read. Agents add such fields too, so no rule goes by them. */
  extra?: string;
  /** Lower goes first. */
  priority?: number;
  /** Ids of stories in the same plan. */
  dependsOn: string[];
  /** Commands that must pass for this story alone. */
  verify: string[];
  /** Gate files that it may change, as paths or globs from the project's root. */
  allow?: string[];
  /** For its first attempt, in place of the run's. */
  engine?: string;
  model?: string;
  /** The address of the issue that its text was taken from. Such text is not the user's. */
  importedFrom?: string;
  notes?: string;
  /** Spec-kit's `[P]`: it may run beside its neighbours. Undefined in a plan that has no such marks. */
  independent?: boolean;
  state: 'open' | 'done' | 'skipped';
}

/** Without an id, it gets the next in the plan's own pattern. */
export type NewStory = Pick<Story, 'title'> & Partial<Omit<Story, 'idKind' | 'extra' | 'independent' | 'state'>>;

/** With the fields under other keys, which a story that is written anew can keep nowhere else. */
export function fullDescription({ description, extra = '', engine, model }: Story): string | undefined {
  const haveFields = [`engine: ${engine}`, `model: ${model}`];
  const others = extra.split('\n').filter((line) => !haveFields.includes(line.toLowerCase()));
  return [description, others.join('\n')].filter(Boolean).join('\n\n') || undefined;
}

/** A parsed plan file. Edits return a new plan whose bytes differ only where they must. */
export interface Plan {
  /** The name that messages use. */
  readonly file: string;
  readonly bytes: Uint8Array;
  /** The list that was asked for, in a file that holds several. Other versions of the file are read with it too. */
  readonly list?: string;
  readonly project?: string;
  /** What the plan as a whole is for. */
  readonly description?: string;
  readonly branchName?: string;
  readonly stories: readonly Story[];
  /** Commands that the file itself asks of every story. */
  readonly gates: readonly { name: string; command: string }[];
  readonly warnings: readonly string[];
  /** Several stories are marked in one edit. */
  mark(ids: string | readonly string[], state: 'done' | 'open'): Plan;
  /** Appends, so that no other story's position changes. */
  add(story: NewStory): Plan;
  /** Returns the plan unchanged where its format has no place for notes. */
  annotate(id: string, notes: string): Plan;
  /** Puts `parts` in the story's place. Its dependants then depend on all of them. */
  split(id: string, parts: NewStory[]): Plan;
}

/** What an agent did to its copy of the plan. */
export interface PlanEdits {
  /** Stories that it marked done. */
  marked: string[];
  /** New open stories. */
  added: NewStory[];
  /** Changed notes, by story id. */
  notes: Record<string, string>;
  /** Every other change, such as "deleted US-002" or "left the file unreadable". */
  damage: string[];
}

/** The two files that Ralph keeps itself, whatever an agent does to them. Each is absent where the run has none. */
export interface PlanFiles {
  plan?: Plan;
  progress?: string;
}

/** The same, as they are on disk. */
export interface RawPlanFiles {
  plan?: Uint8Array;
  progress?: string;
}

export const rawOf = ({ plan, progress }: PlanFiles): RawPlanFiles => ({ plan: plan?.bytes, progress });

/** As much of a story as scheduling and the views need. */
export type Outline = Identity &
  Pick<Story, 'priority' | 'dependsOn' | 'independent' | 'engine' | 'model' | 'state' | 'importedFrom'>;

export function outlineOf(story: Story): Outline {
  const { id, title, priority, dependsOn, independent, engine, model, state, importedFrom } = story;
  return { id, title, digest: digestOf(story), priority, dependsOn, independent, engine, model, state, importedFrom };
}

export const outlinesOf = (plan: Plan | undefined): Outline[] => plan?.stories.map(outlineOf) ?? [];

/** Each branch of issues has a folder in here, with its plan and its progress. */
export const ISSUES_FOLDER = '.ralph/issues';

export const isPlanOfIssues = (file: string | undefined): file is string =>
  file?.startsWith(`${ISSUES_FOLDER}/`) === true && file.endsWith('/prd.json');
