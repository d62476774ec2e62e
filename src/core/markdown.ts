// Text for GitHub-flavoured Markdown, which stays text.
import { oneLine } from './text.ts';

/**
 * Text that GitHub shows as it is: no markup, and no mention, emoji or reference that could close an issue.
 * Those are found after escapes are resolved, so only a word joiner keeps them from being read.
 */
export const text = (raw: string): string =>
  oneLine(raw)
    .replace(/[\\`*_[\]<>|~&$#]/g, '\\$&')
    .replace(/^[-+=]|(?<=^\d+)[.)]/, '\\$&')
    .replace(/@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=\/\/|(?!(?!100:|1234:)\d+:)[\w\\+-]+:)|\bwww(?=\.)/gi, '$&&#8288;');

const fenceFor = (raw: string, least: number): string =>
  '`'.repeat(Math.max(least, ...(raw.match(/`+/g) ?? []).map((run) => run.length + 1)));

export function code(raw: string): string {
  const [fence, padding] = [fenceFor(raw, 1), raw.includes('`') ? ' ' : ''];
  return fence + padding + oneLine(raw) + padding + fence;
}

/** In a fence that nothing inside can close. */
export const codeBlock = (raw: string): string => `${fenceFor(raw, 3)}\n${raw}\n${fenceFor(raw, 3)}`;
