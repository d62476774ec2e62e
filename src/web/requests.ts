// All that the page may ask for. Nothing here is a command or a flag, and any other key is refused.
import * as z from 'zod/mini';
import { usageError } from '../core/errors.ts';
import { oneLine, printable } from '../core/text.ts';
import type { Request } from './api.ts';

const MOST_ITEMS = 50;

const filled = (tidy: (text: string) => string, max: number) =>
  z
    .string('must be text')
    .check(
      z.overwrite(tidy),
      z.minLength(1, 'must not be empty'),
      z.maxLength(max, `must be at most ${max} characters`),
    );
const line = filled(oneLine, 500);
const text = filled((value) => printable(value).trim(), 8000);
const story = filled((id) => id, 500);
const list = <Item extends z.ZodMiniType>(item: Item, least: number) =>
  z
    .array(item, 'must be a list')
    .check(
      z.minLength(least, `must have at least ${least} entries`),
      z.maxLength(MOST_ITEMS, `must have at most ${MOST_ITEMS} entries`),
    );
const flag = z.optional(z.boolean('must be true or false'));

const newStory = z.strictObject({ title: line, description: z.optional(text), criteria: z.optional(list(line, 0)) });

const action = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.strictObject({
    ...shape,
    requestId: z.optional(filled((id) => id, 200)),
    title: z.optional(z.string('must be text')),
  });

const request = z.discriminatedUnion(
  'kind',
  [
    action({ kind: z.literal('start'), resume: flag }),
    action({ kind: z.literal(['pause', 'continue']) }),
    action({ kind: z.literal('stop'), now: flag }),
    action({ kind: z.literal(['say', 'unsay']), text }),
    action({ kind: z.literal(['skip', 'done', 'reopen']), story }),
    action({
      kind: z.literal('retry'),
      story,
      note: z.optional(text),
      allow: z.optional(
        list(
          filled((path) => path, 4096),
          1,
        ),
      ),
    }),
    action({ kind: z.literal(['apply', 'discard']), edit: line }),
    action({ kind: z.literal('fix'), story, text }),
    action({ kind: z.literal('reject'), story, reason: text }),
    action({ kind: z.literal('add'), story: newStory }),
    action({ kind: z.literal('split'), story, parts: list(newStory, 2) }),
  ],
  'is not something that the page can ask for',
);

export function parseRequest(body: unknown): Request {
  const { data, error } = request.safeParse(body);
  if (data) return data;
  const [issue] = error.issues;
  if (issue?.code === 'unrecognized_keys') {
    throw usageError(`The page cannot set ${issue.keys.join(', ')}.`, 'Use the command line.');
  }
  const field = issue?.path.findLast((key) => typeof key === 'string' && key !== 'kind') ?? 'request';
  throw usageError(`The ${String(field)} ${issue?.message}.`, 'Change it, and send it again.');
}
