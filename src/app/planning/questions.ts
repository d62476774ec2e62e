// The questions that an agent asks before it writes a PRD, and the user's reply to them.
import * as z from 'zod/mini';
import { oneLine } from '../../core/text.ts';
import { type Reading, readJsonAnswer, words } from './answer.ts';

export interface Question {
  question: string;
  options: string[];
  /** A position in `options`. */
  suggested: number;
}

export const letterOf = (position: number): string => String.fromCharCode(65 + position);
const positionOf = (letter: string) => letter.toUpperCase().charCodeAt(0) - 65;

const answerSchema = z.object({
  questions: z
    .array(
      z.object({
        question: words(),
        options: z.array(words()).check(z.minLength(2, 'must be two or more'), z.maxLength(8, 'must be four at most')),
        suggested: z.string().check(z.trim(), z.regex(/^[a-z]$/i, 'must be one letter')),
      }),
    )
    .check(z.minLength(1, 'must be three to five'), z.maxLength(9, 'must be three to five')),
});

export function readQuestions(answer: string): Reading<Question[]> {
  const { value, problems } = readJsonAnswer(answer, answerSchema);
  if (!value) return { problems };
  const questions = value.questions.map(({ question, options, suggested }) => ({
    question: oneLine(question).replace(/^\d[.)] /, ''),
    options: options.map((option, at) => oneLine(option).replace(new RegExp(`^${letterOf(at)}[.):] `), '')),
    suggested: positionOf(suggested),
  }));
  const stray = questions.findIndex(({ options, suggested }) => suggested >= options.length);
  if (stray !== -1) return { problems: [`Question ${stray + 1} suggests a letter that none of its options has.`] };
  const { length } = questions;
  return {
    value: questions,
    problems: length < 3 || length > 5 ? [`Ask three to five questions, not ${length}.`] : [],
  };
}

export interface Reply {
  /** By the question's position. */
  answers: Map<number, string>;
  /** Whatever else the user wrote. */
  remark: string;
}

/** `1A`, `2bc`, `3: D`; with a space, as in `1 A`, only where no sentence follows. */
const CHOICE = /^(\d+)(?:([a-z]{1,4}(?:[+/][a-z])*)(?=[\s,;.]|$)|(\p{L})(?=\d)|[.:)=]? ?([a-z])(?=[,;.]|$| \d))/iu;
/** `2: a sentence`, up to the next numbered answer. */
const SENTENCE = /^(\d+)(?::|[.)] )\s*(.+?)(?=[\s,;]+\d(?:: |[a-h](?:$|[,;]| \d))|$)/iu;

/** Reads "1A 2C", "A C B", "1A 2: only admins" or free text. A string says what is wrong with it. */
export function readReply(typed: string, questions: Question[]): Reply | string {
  const answers = new Map<number, string>();
  let rest = oneLine(typed);
  const bare = /^[a-h](?:[\s,]+[a-h])*$/i.test(rest) ? rest.split(/[\s,]+/) : undefined;
  if (bare) rest = bare.map((letter, at) => `${at + 1}${letter}`).join(' ');

  for (let match = next(rest); match; match = next(rest)) {
    const { length, number, letters, sentence } = match;
    const options = questions[number - 1]?.options;
    if (!options) return `There is no question ${number}.`;
    const wrong = letters.find((letter) => options[positionOf(letter)] === undefined);
    if (wrong)
      return `Question ${number} has no option ${wrong.toUpperCase()}: choose from A to ${letterOf(options.length - 1)}.`;
    const chosen = sentence ?? letters.map((letter) => options[positionOf(letter)]).join('; ');
    answers.set(number - 1, [answers.get(number - 1), chosen].filter(Boolean).join('; '));
    rest = rest.slice(length).replace(/^[\s,;.]+/, '');
  }
  return { answers, remark: rest };
}

function next(text: string): { length: number; number: number; letters: string[]; sentence?: string } | undefined {
  const [choice, number, ...forms] = CHOICE.exec(text) ?? [];
  const letters = forms.join('').match(/\p{L}/gu) ?? [];
  // "2FA" and "1st" are words: several letters are a choice only in the alphabet's order, and from its start.
  const isChoice = letters.length === 1 || /^a?b?c?d?e?$/i.test(letters.join(''));
  if (choice && isChoice) return { length: choice.length, number: Number(number), letters };
  const [whole, numbered, sentence] = SENTENCE.exec(text) ?? [];
  return whole ? { length: whole.length, number: Number(numbered), letters: [], sentence } : undefined;
}
