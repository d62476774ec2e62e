// The documents that a plan's stories point at, and the questions that those leave open.
import fs from 'node:fs';
import path from 'node:path';
import { fromTop, gitOf, type Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import type { Plan, Story } from '../../core/plan.ts';
import { type PrdQuestion, questionsIn } from '../../plan/open-questions.ts';
import { writeAtomic } from '../../sys/files.ts';
import { readInput } from '../../sys/input.ts';
import { decodeText, spliceText } from '../../sys/text.ts';
import { editing } from '../edit-lock.ts';
import type { Dialog } from './dialog.ts';
import { isBusy } from './live-run.ts';

const PROSE = /\.(?:md|markdown|mdx|txt|rst|adoc)$/i;
const BACKGROUND = /Background and non-goals: (.+?)\. Build only this story\./g;

export const backgroundNote = (file: string): string => `Background and non-goals: ${file}. Build only this story.`;

/** Those that the open stories name, as paths from the project's root. */
export function documentsOf({ root }: Project, plan: Pick<Plan, 'file' | 'stories'> | undefined): string[] {
  const open = plan?.stories.filter(({ state }) => state === 'open') ?? [];
  const texts = new Set(open.flatMap(({ notes = '', description = '' }) => [notes, description]));
  const names = [...texts].flatMap((text) => [
    ...Array.from(text.matchAll(BACKGROUND), ([, file = '']) => file).filter((file) => PROSE.test(file)),
    ...text.split(/[\s`'"()[\]<>,;:#]+/).flatMap((word) => /^(.+\.md)\.?$/i.exec(word)?.[1] ?? []),
  ]);
  return [...new Set(names.map((name) => path.normalize(name)))].filter(
    (file) => !/^(?:\.\.)?\//.test(file) && file !== plan?.file && isFile(path.join(root, file)),
  );
}

/** What the user has changed in the story's documents, and not committed. */
export async function editsToDocuments(project: Project, planFile: string, story: Story): Promise<string | undefined> {
  const files = documentsOf(project, { file: planFile, stories: [story] }).flatMap(
    (file) => fromTop(project, file) ?? [],
  );
  const diff = ['--literal-pathspecs', 'diff-index', '--patch', '--diff-filter=M', 'HEAD', '--', ...files];
  return files.length > 0 ? gitOf(project)?.ask(diff) : undefined;
}

const isFile = (file: string) => fs.existsSync(file) && fs.statSync(file).isFile();

/** A document that cannot be read has none. */
function read({ root }: Project, file: string): { bytes?: Uint8Array; questions: PrdQuestion[] } {
  try {
    const bytes = PROSE.test(file) ? readInput('prd', path.resolve(root, file), file) : undefined;
    return { bytes, questions: bytes ? questionsIn(file, decodeText(bytes)) : [] };
  } catch (error) {
    if (error instanceof RalphError) return { questions: [] };
    throw error;
  }
}

export const openQuestionsOf = (project: Project, file: string): string[] =>
  read(project, file).questions.flatMap(({ question, answer }) => (answer ? [] : question));

export const decisionsOf = (project: Project, file: string): string[] =>
  read(project, file).questions.flatMap(({ question, answer }) => (answer ? `${question} Answer: ${answer}` : []));

/** Each answer goes into the document at once, so that no later failure loses it. Returns whether there was any. */
export async function askOpenQuestions(project: Project, file: string, dialog: Dialog): Promise<boolean> {
  // A run in the checkout would take the edit for its agent's.
  const open = isBusy(project) ? [] : openQuestionsOf(project, file);
  let hasAnswer = false;
  for (const [at, question] of open.entries()) {
    const text = `Open question ${at + 1} of ${open.length}: ${question} (Enter leaves it open)`;
    const answer = await dialog.ask(text, { isOneOfMany: true });
    if (answer === '') continue;
    await editing(project, () => {
      const { bytes, questions } = read(project, file);
      const asked = questions.find((one) => one.question === question && !one.answer);
      if (bytes && asked)
        writeAtomic(path.resolve(project.root, file), spliceText(bytes, [asked.answerWith(answer)]), { over: bytes });
    });
    hasAnswer = true;
  }
  return hasAnswer;
}
