// A plan on its way from a document to a file.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { RalphError } from '../../core/errors.ts';
import type { Plan, Story } from '../../core/plan.ts';
import { slug } from '../../core/text.ts';
import { parsePlan, renderPlan } from '../../plan/index.ts';
import { backgroundNote } from './prd-documents.ts';
import type { Proposal } from './stories.ts';

export interface Source {
  file: string;
  text: string;
  /** Where it reads as a plan without a model. Otherwise `fault` says why not. */
  plan?: Plan;
  fault?: RalphError;
}

export interface Draft {
  file: string;
  project?: string;
  branchName?: string;
  description?: string;
  gates: string[];
  /** For stories without notes of their own. */
  notes?: string;
  /** The document's answered questions, for every open story. */
  decisions?: string[];
  stories: Proposal[];
}

/** Names that say nothing about the feature. */
const GENERIC = /^(prd|plan|tasks?|todo|spec|notes|readme|requirements)?$/;

function branchFor({ file, plan, text }: Source): string | undefined {
  const { name, dir } = path.parse(file);
  const title = plan?.project ?? /^# +(?:PRD:)?(.+)/m.exec(text)?.[1] ?? '';
  const names = [name.replace(/^prd[-_. ]|[-_. ]prd$/i, ''), title, path.basename(dir)].map((each) => slug(each));
  const telling = names.find((each) => !GENERIC.test(each));
  return telling && `ralph/${telling}`;
}

/** The stories as the document has them, if it has any. `previous` is the plan that `file` holds now. */
export function draftOf(
  source: Source,
  { file, previous, project }: { file: string; previous?: Plan; project?: string },
): Draft {
  const { plan } = source;
  const inPlace = source.file === file;
  const branchName = plan?.branchName ?? (inPlace && plan ? undefined : branchFor(source));
  const earlier = previous?.branchName === branchName ? (previous?.stories ?? []) : [];
  const wording = ({ title, description, criteria }: Story) => [title, description, criteria];
  const stories = plan?.stories ?? [];
  // A position would shift when a story is split.
  const numbered = stories.every(({ idKind }) => idKind === 'position');
  const idOf = (id: string) => (numbered ? `US-${id.padStart(3, '0')}` : id);
  const isBackground = !inPlace && !source.file.startsWith('../') && !/\.(jsonc?|ya?ml)$/i.test(source.file);
  return {
    file,
    project: project ?? plan?.project,
    branchName,
    gates: plan?.gates.map(({ command }) => command) ?? [],
    notes: isBackground ? backgroundNote(source.file) : undefined,
    stories: stories.map(({ idKind: _, ...story }, at) => {
      // Converting an edited PRD again must not redo what has landed.
      const same = earlier.find((other) => isDeepStrictEqual(wording(other), wording(stories[at] as Story)));
      const state = story.state === 'open' ? (same?.state ?? 'open') : story.state;
      return { ...story, id: idOf(story.id), dependsOn: story.dependsOn.map(idOf), state };
    }),
  };
}

/** The draft as a file's bytes, read back, so that what is written is what was shown. */
export async function buildPlan({ file, notes, decisions = [], stories, ...rest }: Draft): Promise<Plan> {
  const ranked = stories.filter(({ state }) => state === 'open').some(({ priority }) => priority !== undefined);
  const notesOf = ({ notes: own = notes, state }: Proposal) =>
    [own, ...decisions.filter((one) => state === 'open' && !own?.includes(one))].filter(Boolean).join('\n') ||
    undefined;
  const written = stories.map((story, at) => ({
    ...story,
    priority: ranked ? story.priority : at + 1,
    notes: notesOf(story),
  }));
  const text = renderPlan({ ...rest, stories: written }, /\.jsonc?$/i.test(file) ? 'json' : 'markdown');
  const plan = await parsePlan(file, Buffer.from(text));
  const essence = (each: readonly Pick<Story, 'id' | 'state' | 'verify' | 'allow'>[]) =>
    each.map(({ id, state, verify, allow }) => [id, state, [...new Set(verify)], allow]);
  if (isDeepStrictEqual(essence(plan.stories), essence(stories)) && plan.gates.length === rest.gates.length)
    return plan;
  throw new RalphError('plan', `These stories would not read back from ${file} as they are.`, {
    next: 'No file was changed. Write them as JSON: --output prd.json',
  });
}
