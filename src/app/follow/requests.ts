// From a pull request's comments and checks to what an agent is told.
import { codeBlock } from '../../core/markdown.ts';
import { groupBy } from '../../core/objects.ts';
import { clip, clipMiddle, oneLine, printable } from '../../core/text.ts';
import type { Check, Comment, Thread } from '../../forges/forge.ts';
import { mask } from '../../sys/secrets/mask.ts';
import { keysOf, withoutMark } from '../forge/posts.ts';
import { visible } from '../issues/story.ts';
import { type Intent, intentOf } from './intent.ts';

const [LONGEST_COMMENT, LONGEST_EARLIER, LONGEST_HUNK, LONGEST_LOG] = [12_000, 1000, 3000, 8000];
const MOST_EARLIER = 6;

/** Among the keys of a reply that asks something. */
export const ASKS = 'asks';

export interface Request {
  keys: string[];
  intent: Intent;
  /** The subject of its commit. */
  title: string;
  text: string;
  thread?: Thread;
  /** A link to what it is about. */
  url?: string;
}

const endOf = (text: string, max: number) =>
  text.length > max ? `[…]\n${text.slice(-max).replace(/^.*\n/, '')}` : text;

const said = (comment: Comment, max: number) =>
  `${keysOf(comment) ? 'Ralph' : comment.author} wrote:\n${codeBlock(clipMiddle(visible(withoutMark(comment)), max))}`;

function requestOf(fresh: Comment[], earlier: Comment[], review?: Comment): Request {
  const [first] = fresh;
  const thread = first?.thread;
  const previous = earlier.at(-1);
  const isAnswer = previous && keysOf(previous)?.includes(ASKS);
  const intents = fresh.map(({ body, isApproval }) => (isApproval ? 'nothing' : intentOf(visible(body), isAnswer)));
  const place = thread && `${thread.path}${thread.line ? `, line ${thread.line}` : ''}`;
  const parts = [
    thread
      ? `A maintainer has commented on ${place} of this branch's pull request.`
      : "A maintainer has commented on this branch's pull request.",
    thread?.hunk && `The diff, which ends at that line:\n${codeBlock(endOf(mask(thread.hunk), LONGEST_HUNK))}`,
    review && `For context, this is the text of its review. ${said(review, LONGEST_HUNK)}`,
    earlier.length > 0 && 'This was said before, and has been dealt with:',
    ...earlier.slice(-MOST_EARLIER).map((one) => said(one, LONGEST_EARLIER)),
    earlier.length > 0 && 'This is new:',
    ...fresh.map((one) => said(one, Math.floor(LONGEST_COMMENT / fresh.length))),
  ];
  return {
    keys: fresh.map(({ id }) => id),
    intent: (['change', 'question'] as const).find((one) => intents.includes(one)) ?? 'nothing',
    title: clip(oneLine(`Address ${first?.author}'s comment${thread ? ` on ${thread.path}` : ''}`), 150),
    text: parts.filter(Boolean).join('\n\n'),
    thread,
    url: first?.url,
  };
}

/**
 * `comments` are the trusted ones, oldest first. What is new in a thread is one request.
 * What asks for nothing never counts as handled, since an edit may add to it.
 */
export function requestsIn(comments: readonly Comment[], handled: ReadonlySet<string>): Request[] {
  const isNew = (one: Comment) => !keysOf(one) && !handled.has(one.id);
  const requests = [...groupBy(comments, ({ thread }) => thread?.id ?? 'conversation').values()].flatMap((all) => {
    // A reply to Ralph counts also where someone has resolved the thread.
    const isDue = (one: Comment) => isNew(one) && (!one.thread?.isResolved || all.some(keysOf));
    const [fresh, earlier] = [all.filter(isDue), all.filter((one) => !isDue(one))];
    if (fresh.length === 0) return [];
    const review = comments.find(({ id }) => id === all[0]?.review);
    if (all[0]?.thread) return requestOf(fresh, earlier, review);
    // The conversation is about many things, so only its last exchange is likely to matter.
    return fresh.map((one) => {
      const onLines = comments.filter((other) => other.review === one.id);
      return requestOf([one], onLines.length > 0 ? onLines : earlier.filter(({ at }) => at <= one.at).slice(-2));
    });
  });
  // Lines come first, since a review's text often only sums them up.
  return requests.filter(({ intent }) => intent !== 'nothing').sort((a, b) => Number(!a.thread) - Number(!b.thread));
}

export async function requestFor(check: Check, key: string): Promise<Request> {
  const [name, log] = [clip(oneLine(mask(check.name)), 100), printable(mask((await check.log()) ?? '')).trim()];
  const parts = [
    `The check "${name}" has failed on this branch's pull request. Mend the cause, and do not weaken the check.`,
    check.summary && `It says:\n${codeBlock(clipMiddle(printable(mask(check.summary)), LONGEST_HUNK))}`,
    log ? `The end of its log:\n${codeBlock(endOf(log, LONGEST_LOG))}` : 'Its log is not at hand.',
    check.url && `Its page: ${oneLine(check.url)}`,
  ];
  return {
    keys: [key],
    intent: 'change',
    title: `Mend the failed check ${name}`,
    text: parts.filter(Boolean).join('\n\n'),
  };
}
