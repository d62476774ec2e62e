// Reads the tags in an agent's final message: its promise, its verdict, its choice of story.
import type { Remarks } from './outcome.ts';
import type { Citation } from './proof.ts';
import { clip, clipMiddle, oneLine, printable } from './text.ts';

const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}|~{3,})(.*)$/;
/** How much of the text around a tag is looked at. */
const CONTEXT = 200;
/** A line this long is not repeated by chance. */
const TELLING_LINE = 20;

function withoutQuotations(text: string): string {
  let fence: string | undefined;
  const lines = text.split(/\r?\n/).filter((line) => {
    const [, marker, rest] = FENCE.exec(line) ?? [];
    if (fence) {
      if (marker?.startsWith(fence) && !rest?.trim()) fence = undefined;
      return false;
    }
    if (marker && !rest?.includes('```')) fence = marker;
    return !fence && !/^\s*>/.test(line);
  });
  return lines.join('\n').trimEnd();
}

/** The message without its code fences, its quotations, and any copy of the whole prompt. */
function ownWords(message: string, prompt: string): string {
  const text = message.replaceAll('\r\n', '\n');
  const echo = prompt.replaceAll('\r\n', '\n').trim();
  return withoutQuotations(echo ? text.replaceAll(echo, '\n') : text);
}

const tagged = (name: string) => new RegExp(`<(${name})>((?:(?!</?\\1>)[\\s\\S]){0,8000})</\\1>`, 'g');

interface Tag {
  content: string;
  /** The start of its line. */
  lead: string;
  endsLine: boolean;
  endsMessage: boolean;
}

/** The tags of one name that the agent wrote itself. One that follows the same line as in the prompt is an echo. */
function tagsIn(name: string, message: string, prompt: string): Tag[] {
  const own = ownWords(message, prompt);
  const text = name === 'story' ? own : own.replace(tagged('story'), '');
  const instructions = oneLine(withoutQuotations(prompt));
  return [...text.matchAll(tagged(name))].flatMap(({ 0: whole, 2: content = '', index }) => {
    const before = text.slice(Math.max(0, index - CONTEXT), index);
    const after = text.slice(index + whole.length, index + whole.length + CONTEXT);
    const lastLine = before.trimEnd().split('\n').at(-1) ?? '';
    const isEcho = lastLine.length >= TELLING_LINE && instructions.includes(oneLine(`${lastLine} ${whole}`));
    const tag = {
      content: content.trim(),
      lead: before.slice(before.lastIndexOf('\n') + 1),
      endsLine: /^[ \t*_.]*(\n|$)/.test(after),
      endsMessage: after.length < CONTEXT && /^[\s*_.]*$/.test(after),
    };
    return isEcho ? [] : [tag];
  });
}

const FINISHED_SENTENCE = /(?<!\b(?:e\.g|i\.e)|\.)[.!?。！][)"'*_]*[\s*_]*$/;

/** On a line of its own, or closing the message after a finished sentence. "I cannot say <tag> yet" is neither. */
const isStated = ({ lead, endsLine, endsMessage }: Tag) =>
  (endsLine && /^[\s*_]*$/.test(lead)) || (endsMessage && FINISHED_SENTENCE.test(lead));

/** Bad news is believed more readily than good: it is enough that it closes the message. */
function badNews(tag: Tag, word: 'BLOCKED' | 'FAIL'): string | undefined {
  const [found, reason] = new RegExp(`^${word}\\b[\\s:—–-]*([\\s\\S]*)$`).exec(tag.content) ?? [];
  return found && (isStated(tag) || tag.endsMessage) ? reason || 'no reason given' : undefined;
}

export type Stance = { kind: 'done' } | { kind: 'blocked'; reason: string };

export const STORY_PROMISES = ['DONE', 'COMPLETE'] as const;

/** What the agent's final message says about its work. The last word counts. */
export function stanceOf(message: string, prompt: string, promises: readonly string[]): Stance | undefined {
  const stances = tagsIn('promise', message, prompt).flatMap((tag): Stance[] => {
    const isPromise = promises.some((promise) => oneLine(promise) === oneLine(tag.content));
    if (isPromise) return isStated(tag) ? [{ kind: 'done' }] : [];
    const reason = badNews(tag, 'BLOCKED');
    return reason ? [{ kind: 'blocked', reason: clip(oneLine(reason), 1000) }] : [];
  });
  return stances.at(-1);
}

export type Verdict = { kind: 'pass' } | { kind: 'fail'; reason: string };

const VERDICT_LABEL = /^[\s#*_]*(?:(?:my|final|overall) )*verdict[*_]*:[\s*_]*$/i;

/** A reviewer who says both has not passed the work. */
export function verdictOf(message: string, prompt: string): Verdict | undefined {
  const tags = tagsIn('verdict', message, prompt).map((tag) => ({ ...tag, lead: tag.lead.replace(VERDICT_LABEL, '') }));
  const reason = tags.map((tag) => badNews(tag, 'FAIL')).findLast(Boolean);
  if (reason) return { kind: 'fail', reason };
  return tags.some((tag) => tag.content === 'PASS' && isStated(tag)) ? { kind: 'pass' } : undefined;
}

/**
 * The story that the agent chose: the one in its `<story>` tag, else the one that it `marked`, else the only one of
 * `ids` that it mentions. A tag may name a story that was not on offer.
 */
export function choiceOf(message: string, prompt: string, ids: readonly string[], marked?: string): string | undefined {
  const named = tagsIn('story', message, prompt).findLast(({ content }) => content && content !== 'ID')?.content;
  const isNamed = (id: string) => named?.toLowerCase().split(/:? /)[0] === id.toLowerCase();
  if (named) return ids.find((id) => id === named) ?? ids.find(isNamed) ?? named;
  const words = new Set(ownWords(message, prompt).match(/\w+(?:[.-]\w+)*/g));
  // A number may be a count of anything.
  const mentioned = ids.filter((id) => /[a-z]/i.test(id) && words.has(id));
  return marked ?? (mentioned.length === 1 ? mentioned[0] : undefined);
}

const EVIDENCE = /<evidence criterion=["“']?(\d{1,3})["”']?>([^\n]{1,500}?)<\/evidence>/g;

/** They are checked and not believed, so they count in a code fence too. */
export function citationsOf(message: string, prompt: string): Citation[] {
  const own = [...message.matchAll(EVIDENCE)].filter(([tag]) => !prompt.includes(tag)).slice(0, 100);
  return own.map(([, criterion, text = '']) => ({ criterion: Number(criterion), text: oneLine(text) }));
}

export const saysRefactoring = (message: string, prompt: string): boolean =>
  tagsIn('refactoring', message, prompt).some(({ content }) => content !== '` and `') ||
  citationsOf(message, prompt).some(({ text }) => /^refactor/i.test(text));

/** The message without the tags that were meant for Ralph. Its caveats stay, as plain sentences. */
export const withoutTags = (message: string): string =>
  message
    .replace(tagged('promise|verdict|story'), '')
    .replace(EVIDENCE, '')
    .replace(tagged('caveat'), 'Caveat: $2')
    .replace(/<\/?refactoring>/g, '')
    .trim();

const MOST_CAVEATS = 20;

/** The summary is that of `message`. A caveat counts in any of the turn's `messages`, wherever it stands. */
export function remarksOf(message: string, messages: readonly string[], prompt: string): Remarks {
  const own = (text: string) => text.replaceAll('\r\n', '\n').replaceAll(prompt.trim(), '');
  const caveats = messages
    .flatMap((text) => [...own(text).matchAll(tagged('caveat'))])
    .map(({ 2: text = '' }) => clip(oneLine(text), 1000))
    .filter((text) => !/^(?:TEXT|none|n\/a|)\.?$/i.test(text));
  const words = printable(withoutTags(own(message).replace(tagged('caveat'), ''))).replace(/\n\s*\n/g, '\n\n');
  return { summary: clipMiddle(words, 1500), caveats: [...new Set(caveats)].slice(0, MOST_CAVEATS) };
}
