import fs from 'node:fs';
import path from 'node:path';
import { fromTop } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import { fill } from '../../core/template.ts';
import { oneLine, plural, printable } from '../../core/text.ts';
import { lintPlan, parsePlan } from '../../plan/index.ts';
import { keepAside } from '../../store/kept.ts';
import { writeAtomic } from '../../sys/files.ts';
import { template } from '../prompts.ts';
import type { Reading } from './answer.ts';
import { keepCopy } from './backup.ts';
import { consult } from './consult.ts';
import type { Dialog } from './dialog.ts';
import { isBusy } from './live-run.ts';
import type { Planner } from './planner.ts';
import { letterOf, type Question, type Reply, readQuestions, readReply } from './questions.ts';
import { skillSection } from './skills.ts';
import { bullets } from './stories.ts';

export interface Created {
  file: string;
  stories: number;
  assumptions: string[];
  /** Where the PRD that it replaced went. */
  backup?: string;
}

function fileFor(name: string): string {
  const stem = name.toLowerCase().replace(/^(tasks\/)?prd-|\.md$/g, '');
  const words = stem.match(/[\p{L}\p{M}\p{N}_]+/gu)?.join('-') ?? '';
  if (words !== '' && words.length <= 60) return `tasks/prd-${words}.md`;
  throw usageError(
    'A PRD needs a short name, and then its description.',
    'For example: ralph prd create auth "Add email and password login"',
  );
}

/** Has an agent ask about a feature and then write its PRD. */
export async function createPrd(
  planner: Planner,
  { name, description }: { name: string; description: string },
): Promise<Created> {
  const { project, dialog } = planner;
  const file = fileFor(name);
  const target = path.join(project.root, file);
  if (
    fs.existsSync(target) &&
    !(await dialog.confirm(`${file} exists. Write a new one, and keep a copy of the old?`))
  ) {
    throw usageError(`${file} exists already.`, 'Choose another name, or replace it with --yes.');
  }
  const request = description.trim() || (dialog.attended && (await dialog.ask('What should it do?'))) || name;

  const questions = await consult(planner, {
    label: 'Reading the project',
    task: fill(template('plan-questions'), { name, request, questions: skillSection('ralph-prd', 'Questions') }),
    files: [file],
    read: readQuestions,
  });
  const { decisions, assumptions } = settle(questions, await interview(questions, dialog));
  const { text, stories } = await consult(planner, {
    label: 'Writing the PRD',
    task: fill(template('plan-prd'), {
      name,
      request,
      decisions: bullets(decisions),
      assumptions: bullets(assumptions),
      stories: skillSection('ralph-prd', 'Good stories'),
      document: skillSection('ralph-prd', 'The document'),
    }),
    files: [file],
    read: (answer) => readPrd(answer, file),
  });

  const record = [
    decisions.length > 0 && `## Decisions\n\n${bullets(decisions)}`,
    assumptions.length > 0 && `## Assumptions\n\nSuggested answers that nobody confirmed.\n\n${bullets(assumptions)}`,
  ];
  // In the checkout, a run would take the file for part of its story.
  const inRepository = fromTop(project, file) ?? file;
  const waiting = `The new ${file} waits here, as a run was working in the checkout.`;
  const aside =
    isBusy(project) && path.join(keepAside(project.stateDir, { text: waiting, files: [inRepository] }), inRepository);
  const backup = !aside && fs.existsSync(target) ? path.relative(project.root, keepCopy(target)) : undefined;
  const written = aside ? path.relative(project.root, aside) : file;
  writeAtomic(aside || target, `${[text, ...record].filter(Boolean).join('\n\n')}\n`);
  const assumed = assumptions.length > 0 ? ` and ${plural(assumptions.length, 'assumption')}` : '';
  dialog.say('good', `Wrote ${written}, with ${plural(stories, 'story', 'stories')}${assumed}.`);
  if (backup) dialog.say('info', `The old one is ${backup}.`);
  if (aside)
    dialog.say(
      'info',
      `A run is working in this checkout. Once it has ended, \`ralph report\` shows how to move the file to ${file}.`,
    );
  return { file: written, stories, assumptions, backup };
}

async function interview(questions: Question[], dialog: Dialog): Promise<Reply> {
  for (const [number, { question, options, suggested }] of questions.entries()) {
    dialog.say('title', `${number + 1}. ${question}`);
    for (const [at, option] of options.entries()) {
      dialog.say('info', `${letterOf(at)}. ${option}${at === suggested ? ' (suggested)' : ''}`);
    }
  }
  for (;;) {
    const reply = readReply(
      await dialog.ask('Answer like "1A 2C", or in your own words. Enter takes the suggestions.'),
      questions,
    );
    if (typeof reply !== 'string') return reply;
    if (!dialog.attended) throw usageError(reply, 'Nothing was written. Run the command again.');
    dialog.say('warning', reply);
  }
}

function settle(questions: Question[], { answers, remark }: Reply): { decisions: string[]; assumptions: string[] } {
  const decisions = questions.flatMap(({ question }, at) => (answers.has(at) ? `${question} ${answers.get(at)}` : []));
  const proviso = remark ? ' (unless the decisions say otherwise)' : '';
  return {
    decisions: remark ? [...decisions, `In the user's words: ${oneLine(remark)}`] : decisions,
    assumptions: questions.flatMap(({ question, options, suggested }, at) =>
      answers.has(at) ? [] : `${question} ${options[suggested]}${proviso}`,
    ),
  };
}

async function readPrd(answer: string, file: string): Promise<Reading<{ text: string; stories: number }>> {
  const tagged = [...answer.matchAll(/^<prd>[ \t]*\n([\s\S]*?)\n<\/prd>[ \t]*$/gm)].at(-1)?.[1];
  if (!tagged) return { problems: ['The final message has no document between a <prd> line and a </prd> line.'] };
  const text = printable(tagged)
    .trim()
    .replace(/^```\w*\n([\s\S]*)\n```$/, '$1');
  const plan = await parsePlan(file, Buffer.from(text)).catch(() => undefined);
  if (!plan?.stories.some(({ idKind }) => idKind === 'declared')) {
    return { problems: ['The document has no stories under headings like "### US-001: Title".'] };
  }
  const problems = plan.stories.flatMap(({ id, criteria, state, allow }) => [
    ...(criteria.length === 0 ? [`${id} has no acceptance criteria.`] : []),
    ...(state === 'open' ? [] : [`${id} is marked ${state}. Leave every box unticked.`]),
    ...(allow ? [`${id} has an "Allow" field, which only the user may write. Remove it.`] : []),
  ]);
  if (problems.length > 0) return { problems };
  const sections = { Goals: /^#+ [\d. ]*goals\b/im, 'Non-Goals': /^#+ [\d. ]*non[- ]?goals\b/im };
  const missing = Object.entries(sections).flatMap(([name, heading]) =>
    heading.test(text) ? [] : `There is no "## ${name}" section.`,
  );
  return {
    value: { text, stories: plan.stories.length },
    problems: [...missing, ...lintPlan(plan).map(({ message }) => message)],
  };
}
