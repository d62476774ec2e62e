import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../../core/errors.ts';
import { findCycle } from '../../core/graph.ts';
import type { Plan } from '../../core/plan.ts';
import { plural } from '../../core/text.ts';
import { decodeText, lintPlan, parsePlan } from '../../plan/index.ts';
import { readBytes, writeAtomic } from '../../sys/files.ts';
import { archivePlan } from '../archive.ts';
import { loadConfig } from '../config/index.ts';
import { fromRoot, type Project } from '../project.ts';
import type { Dialog } from './dialog.ts';
import { buildPlan, type Draft, draftOf, type Source } from './draft.ts';
import { defaultPlan } from './list.ts';
import { liveRun, refuseWhileBusy } from './live-run.ts';
import { type AgentOptions, agentFor, openPlanner } from './planner.ts';
import { refine } from './refine.ts';
import { type Proposal, showStories } from './stories.ts';

const MAX_DOCUMENT_BYTES = 20 * 1024 * 1024;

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
  const source = await readSource(project, options.file);
  const current = defaultPlan(project, config);
  // A second prd.json would leave `ralph run` unable to choose.
  const usual = config.defaults.prd ?? (current && /(^|\/)prd\.jsonc?$/i.test(current) ? current : 'prd.json');
  const file =
    options.output === undefined
      ? path.relative(project.root, path.resolve(project.root, usual))
      : fromRoot(project, options.output);
  const target = path.resolve(project.root, file);
  checkOutput(project, file);
  const old = readBytes(target);
  const previous = old && (await parsePlan(file, old).catch(() => undefined));

  let draft = draftOf(source, { file, previous, project: config.name });
  const canRead = draft.stories.length > 0;
  if (options.agent === false || (canRead && agentFor(config, options) === undefined)) {
    checkReadable(source, draft);
    if (options.agent !== false)
      dialog.say('warning', 'No agent CLI is installed, so the stories are taken as they are written.');
    for (const warning of source.plan?.warnings ?? []) dialog.say('warning', warning);
  } else {
    draft = await refine(await openPlanner(project, options, dialog), source, draft);
  }

  const plan = await buildPlan(draft);
  showStories(draft.stories, dialog);
  for (const { command } of plan.gates) dialog.say('info', `Every story must also pass: ${command}`);
  if (options.agent === false) for (const { message } of lintPlan(plan)) dialog.say('warning', message);
  if (previous && source.file !== file) warnOfLoss(previous, plan, dialog);
  if (
    !(await dialog.confirm(old ? `Archive the present ${file}, and replace it?` : `Write ${file}?`, { unasked: true }))
  ) {
    return undefined;
  }

  checkOutput(project, file);
  // A new version of the same plan goes on with its progress.
  const continues = source.file === file || (plan.branchName !== undefined && plan.branchName === previous?.branchName);
  const bytes = readBytes(target);
  const archive =
    bytes && archivePlan(project, { file, bytes, branchName: previous?.branchName }, continues ? null : undefined);
  if (archive) dialog.say('info', `Archived the previous plan in ${archive}`);
  writeAtomic(target, plan.bytes);
  dialog.say('good', `Wrote ${file}, with ${plural(plan.stories.length, 'story', 'stories')}.`);
  const isDefault = defaultPlan(project, config) === file;
  if (isDefault && current && ![file, source.file].includes(current))
    dialog.say('info', `\`ralph run\` now takes it in place of ${current}.`);
  return { file, stories: draft.stories, archive, isDefault };
}

async function readSource(project: Project, given: string): Promise<Source> {
  const file = fromRoot(project, given);
  const bytes = readBytes(path.resolve(project.root, file));
  const refuse = (problem: string, next: string) => new RalphError('plan', `${given} ${problem}.`, { next });
  if (!bytes) throw refuse('is not a file', 'Check the path. `ralph prd list` shows the PRDs that are here.');
  if (bytes.length > MAX_DOCUMENT_BYTES) throw refuse('is larger than 20 MB', 'Split it into several documents.');
  const text = decodeText(bytes);
  if (text.trim() === '') throw refuse('is empty', 'Describe the feature in it, or use `ralph prd create`.');
  if (text.includes('\0') || text.startsWith('%PDF'))
    throw refuse('is not text', 'Export it as Markdown or plain text.');
  try {
    return { file, text, plan: await parsePlan(file, bytes) };
  } catch (fault) {
    if (!(fault instanceof RalphError)) throw fault;
    return { file, text, fault };
  }
}

function checkOutput(project: Project, file: string): void {
  if (
    !/\.(jsonc?|md|markdown)$/i.test(file) ||
    fs.statSync(path.resolve(project.root, file), { throwIfNoEntry: false })?.isDirectory()
  ) {
    throw new RalphError('usage', `Ralph writes a plan as a JSON or a Markdown file, which ${file} is not.`, {
      next: 'Use --output prd.json or --output plan.md.',
    });
  }
  refuseWhileBusy(project);
  if (liveRun(project)?.state?.settings.planFile === file) {
    throw new RalphError('locked', `A run is working through ${file}.`, {
      next: 'End it with `ralph stop`, or give another --output.',
    });
  }
}

function checkReadable({ file, fault }: Source, { stories }: Draft): void {
  if (stories.length === 0) {
    throw new RalphError('plan', fault?.message ?? `${file} has no stories.`, {
      next: 'Without an agent, Ralph needs a heading for each story, like "### US-001: Title". For prose, leave out --no-agent.',
    });
  }
  const cycle = findCycle(stories);
  if (cycle)
    throw new RalphError('plan', `${file}: ${cycle.join(' → ')} is a cycle.`, {
      next: 'Remove one of these dependencies.',
    });
}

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
