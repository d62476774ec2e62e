// The commands in which an agent drafts a plan, or a part of one.
import path from 'node:path';
import { type ConvertOptions, convertPrd } from '../../app/planning/convert.ts';
import { createPrd } from '../../app/planning/create.ts';
import { type AgentOptions, openPlanner } from '../../app/planning/planner.ts';
import { type SplitOptions, splitStory } from '../../app/planning/split.ts';
import type { Project } from '../../config/project.ts';
import { shellQuote } from '../../core/text.ts';
import { withDialog } from '../dialog.ts';

const asTyped = ({ cwd, root }: Project, file: string) => shellQuote(path.relative(cwd, path.resolve(root, file)));

export const prdCreate = withDialog<AgentOptions>(async ({ args: [name = '', ...words], flags, project, dialog }) => {
  const created = await createPrd(await openPlanner(project, flags, dialog), { name, description: words.join(' ') });
  dialog.suggest('Read it and correct it. Then:', `ralph prd convert ${asTyped(project, created.file)}`);
  return created;
});

export const prdConvert = withDialog<Omit<ConvertOptions, 'file'>>(async ({ args, flags, project, dialog }) => {
  const plan = await convertPrd(project, { ...flags, file: args[0] ?? '' }, dialog);
  if (plan) dialog.suggest('Next:', plan.isDefault ? 'ralph run' : `ralph run --prd ${asTyped(project, plan.file)}`);
  return plan;
});

export const storySplit = withDialog<Omit<SplitOptions, 'id'>>(async ({ args, flags, project, dialog }) => {
  const [id = '', ...advice] = args;
  const stories = await splitStory(project, { ...flags, id, advice: advice.join(' ') }, dialog);
  return stories && { stories };
});
