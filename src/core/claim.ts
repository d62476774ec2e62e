import { clip, oneLine } from './text.ts';

/** The text without its code fences, quotations, and whatever echoes the prompt. */
function ownWords(message: string, prompt: string): string {
  const text = message.replaceAll('\r\n', '\n');
  const unechoed = prompt.trim() ? text.replaceAll(prompt.replaceAll('\r\n', '\n').trim(), '\n') : text;
  let fence: string | undefined;
  const lines = unechoed.split('\n').filter((line) => {
    const [, marker, rest] = /^\s*(`{3,}|~{3,})(.*)$/.exec(line) ?? [];
    if (fence) {
      if (marker?.startsWith(fence) && !rest?.trim()) fence = undefined;
      return false;
    }
    if (marker && !rest?.includes('```')) fence = marker;
    return !fence && !/^\s*>/.test(line);
  });
  return lines.join('\n').trimEnd();
}

/**
 * The content of each `<tag>` that the agent meant: one on a line of its own, or one that ends the message after a
 * finished sentence. "I cannot say <promise>DONE</promise> yet" is neither.
 */
function statements(tag: string, message: string, prompt: string): string[] {
  const text = ownWords(message, prompt);
  const tags = new RegExp(`<${tag}>((?:(?!</?${tag}>)[\\s\\S]){0,8000})</${tag}>`, 'g');
  return [...text.matchAll(tags)].flatMap(({ 0: whole, 1: content = '', index }) => {
    const before = text.slice(Math.max(0, index - 200), index).replace(/[\s\S]*\n/, '');
    const after = text.slice(index + whole.length, index + whole.length + 200);
    const ownLine = /^[\s*_]*$/.test(before) && /^[ \t*_.]*(\n|$)/.test(after);
    const closing = /(?<!\b(?:e\.g|i\.e))[.!?。！][)"'*_]*[\s*_]*$/.test(before) && /^[\s*_.]*$/.test(after);
    return ownLine || closing ? [content.trim()] : [];
  });
}

export type Stance = { kind: 'done' } | { kind: 'blocked'; reason: string };

/** What the agent's final message says about its work. The last word counts. */
export function stanceOf(message: string, prompt: string, promises: readonly string[]): Stance | undefined {
  const stances = statements('promise', message, prompt).flatMap((content): Stance[] => {
    if (promises.some((promise) => oneLine(promise) === oneLine(content))) return [{ kind: 'done' }];
    const blocked = /^BLOCKED\b[\s:-]*([\s\S]*)$/.exec(content);
    return blocked ? [{ kind: 'blocked', reason: clip(oneLine(blocked[1] ?? ''), 1000) || 'no reason given' }] : [];
  });
  return stances.at(-1);
}

export const STORY_PROMISES = ['DONE', 'COMPLETE'] as const;

export type Verdict = { kind: 'pass' } | { kind: 'fail'; reason: string };

/** A reviewer who says both has not passed the work. */
export function verdictOf(message: string, prompt: string): Verdict | undefined {
  const said = statements('verdict', message, prompt);
  const failure = said.findLast((content) => /^FAIL\b/.test(content));
  if (failure) return { kind: 'fail', reason: failure.replace(/^FAIL[\s:-]*/, '') || 'no reason given' };
  return said.includes('PASS') ? { kind: 'pass' } : undefined;
}

/** The story that the agent says it chose: the one in a `<story>` tag, else the only one that it mentions. */
export function choiceOf(message: string, prompt: string, ids: readonly string[]): string | undefined {
  const text = ownWords(message, prompt);
  const tagged = [...text.matchAll(/<story>([^<]*)<\/story>/g)].map(([, id]) => id?.trim());
  const words = new Set(text.split(/[^\w.-]+/).map((word) => word.replace(/\.$/, '')));
  const mentioned = ids.filter((id) => /[a-z]/i.test(id) && words.has(id));
  return tagged.findLast((id) => id && ids.includes(id)) ?? (mentioned.length === 1 ? mentioned[0] : undefined);
}

/** The message without the tags that were meant for Ralph. */
export const withoutTags = (message: string): string =>
  message.replace(/<(promise|verdict|story)>[^<]{0,8000}<\/\1>/g, '').trim();
