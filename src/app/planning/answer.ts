// Finds the answer in an agent's final message.
import * as z from 'zod/mini';
import { messageOf } from '../../core/errors.ts';

/** With a value, the problems are flaws: worth another try, but no reason to throw the answer away. */
export interface Reading<T> {
  value?: T;
  problems: string[];
}

/** The last JSON fence, since earlier ones are drafts, or else bare braces. */
function jsonIn(answer: string): string | undefined {
  const fenced = [...answer.matchAll(/^[ \t]*```+[ \t]*(\w*)[ \t]*\n([\s\S]*?)\n[ \t]*```+[ \t]*$/gm)].findLast(
    ([, language = '', body = '']) => /^json/i.test(language) || /^\s*\{/.test(body),
  );
  if (fenced) return fenced[2];
  const [start, end] = [answer.indexOf('{'), answer.lastIndexOf('}')];
  if (start === -1) return undefined;
  return end > start ? answer.slice(start, end + 1) : answer.slice(start);
}

export function readJsonAnswer<T>(answer: string, schema: z.ZodMiniType<T>): Reading<T> {
  const text = jsonIn(answer);
  if (text === undefined) return { problems: ['There is no JSON block in the final message.'] };
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    return { problems: [`The JSON is not valid: ${messageOf(error)}`] };
  }
  const error = (issue: z.core.$ZodRawIssue) =>
    issue.code === 'invalid_type' ? `must be of type ${issue.expected}` : undefined;
  const result = schema.safeParse(data, { error });
  if (result.success) return { value: result.data, problems: [] };
  return {
    problems: result.error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || 'The answer'} ${message}.`),
  };
}

export const words = () => z.string().check(z.trim(), z.minLength(1, 'must not be empty'));
