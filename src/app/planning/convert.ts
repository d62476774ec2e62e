import path from 'node:path';
import { loadConfig } from '../../config/index.ts';
import { fromRoot, type Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import { findCycle } from '../../core/graph.ts';
import type { Plan } from '../../core/plan.ts';
import { plural } from '../../core/text.ts';
import { lintPlan, parsePlan } from '../../plan/index.ts';
import { currentList } from '../../plan-store/choose.ts';
import { readInput } from '../../sys/input.ts';
import { decodeText } from '../../sys/text.ts';
import { editing } from '../edit-lock.ts';
import { offerCommit } from './commit.ts';
import type { Dialog } from './dialog.ts';
import { buildPlan, draftOf, type Source } from './draft.ts';
import { defaultPlan } from './list.ts';
import { chooseOutput, replacePlan } from './output.ts';
import { type AgentOptions, agentFor, openPlanner } from './planner.ts';
import { askOpenQuestions, decisionsOf, openQuestionsOf } from './prd-documents.ts';
import { refine } from './refine.ts';
import { type Proposal, showStories } from './stories.ts';

export interface ConvertOptions extends AgentOptions {
  file: string;
  output?: string;
}

export interface Converted {
  file: string;
  stories: readonly Proposal[];
  /** The folder that the plan it replaced went to. */
  archive?: string;
  /** Whether `ralph run` takes it without `--prd`. */
  isDefault: boolean;
}

/** Turns a document into a plan. Undefined where the user did not want the result. */
export async function convertPrd(
  project: Project,
  options: ConvertOptions,
  dialog: Dialog,
): Promise<Converted | undefined> {
  const config = await loadConfig(project.root);
  let source = await readSource(project, options.file);
  const current = await defaultPlan(project, config);
  const file = await chooseOutput(project, config, options.output);

  if (await askOpenQuestions(project, source.file, dialog)) {
    dialog.noteChange(`Your answers are in ${source.file}.`);
    source = await readSource(project, options.file);
  }
  const old = readInput('plan', path.resolve(project.root, file), file);
  const previous = old && (await parsePlan(file, old).catch(() => undefined));

  const written = draftOf(source, { file, previous, project: config.name });
  written.decisions = decisionsOf(project, source.file);
  const cycle = findCycle(written.stories);
  if (cycle)
    throw new RalphError('plan', `${source.file}: ${cycle.join(' → ')} is a cycle.`, {
      next: 'Remove one of these dependencies.',
    });
  const lacksAgent = options.agent !== false && written.stories.length > 0 && agentFor(config, options) === undefined;
  if (lacksAgent) dialog.say('warning', 'No agent CLI is installed, so the stories are taken as they are written.');
  const verbatim = options.agent === false || lacksAgent;
  const draft = verbatim ? written : await refine(await openPlanner(project, options, dialog), source, written);
  if (draft.stories.length === 0) throw needsAgent(source);

  const plan = await buildPlan(draft);
  showStories(draft.stories, dialog);
  for (const { command } of plan.gates) dialog.say('info', `Every story must also pass: ${command}`);
  const findings = verbatim ? [...(source.plan?.warnings ?? []), ...lintPlan(plan).map(({ message }) => message)] : [];
  for (const finding of findings) dialog.say('warning', finding);
  for (const left of openQuestionsOf(project, source.file)) dialog.say('warning', `Still open: ${left}`);
  if (previous && source.file !== file) warnOfLoss(previous, plan, dialog);
  const question = old ? `Archive the present ${file}, and replace it?` : `Write ${file}?`;
  if (!(await dialog.confirm(question, { unasked: true }))) return undefined;

  const continues = source.file === file || (plan.branchName !== undefined && plan.branchName === previous?.branchName);
  const archive = await editing(project, () => replacePlan(project, plan, { previous, continues }));
  if (archive) dialog.say('info', `Archived the previous plan in ${archive}`);
  dialog.say('good', `Wrote ${file}, with ${plural(plan.stories.length, 'story', 'stories')}.`);
  const isDefault = (await defaultPlan(project, config)) === file;
  const shadows = isDefault && current && ![file, source.file].includes(current);
  if (shadows) dialog.say('info', `\`ralph run\` now takes it in place of ${current}.`);
  // Left uncommitted, every commit of the run is marked as made on a dirty tree.
  if (dialog.attended && draft.notes !== undefined) {
    await offerCommit(project, { paths: [source.file], message: `docs: plan ${path.basename(source.file)}` }, dialog);
  }
  return { file, stories: draft.stories, archive, isDefault };
}

async function readSource(project: Project, given: string): Promise<Source> {
  const file = fromRoot(project, given);
  const bytes = readInput('prd', path.resolve(project.root, file), given);
  const refuse = (problem: string, next: string) => new RalphError('plan', `${given} ${problem}.`, { next });
  if (!bytes) throw refuse('is not a file', 'Check the path. `ralph prd list` shows the PRDs that are here.');
  const text = decodeText(bytes);
  if (text.trim() === '') throw refuse('is empty', 'Describe the feature in it, or use `ralph prd create`.');
  if (text.includes('\0') || text.startsWith('%PDF'))
    throw refuse('is not text', 'Export it as Markdown or plain text.');
  try {
    return { file, text, plan: await parsePlan(file, bytes, currentList(project, file)) };
  } catch (fault) {
    if (!(fault instanceof RalphError)) throw fault;
    return { file, text, fault };
  }
}

const needsAgent = ({ file, fault }: Source) =>
  new RalphError('plan', fault?.message ?? `${file} has no stories.`, {
    next: 'Without an agent, Ralph needs a heading for each story, like "### US-001: Title". For prose, leave out --no-agent.',
  });

function warnOfLoss(previous: Plan, plan: Plan, dialog: Dialog): void {
  const done = (of: Plan) => of.stories.filter(({ state }) => state === 'done').length;
  const open = previous.stories.filter(({ state }) => state === 'open').length;
  if (previous.branchName !== plan.branchName && open > 0) {
    dialog.say('warning', `The present ${previous.file} is not finished: ${open} of ${previous.stories.length} open.`);
  } else if (previous.branchName === plan.branchName && done(previous) > done(plan)) {
    dialog.say(
      'warning',
      'Some stories that were done are worded differently now, so they are open again. To close one: ralph story done ID',
    );
  }
}
