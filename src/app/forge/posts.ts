// What Ralph posts, and how it knows its own comments again. Its account is often a maintainer's too.
import { fromMarkdown } from 'mdast-util-from-markdown';
import { code, codeBlock, text } from '../../core/markdown.ts';
import { clipMiddle, printable } from '../../core/text.ts';
import type { Comment, Forge } from '../../forges/forge.ts';
import { mask } from '../../sys/secrets/mask.ts';

/** Even with every character escaped, this stays within the 65,536 that GitHub takes. */
const LONGEST = 7000;
/** At the very start: a reply that quotes Ralph has it further in. */
const MARK = /^<!-- ralph: ([\w -]+) -->/;

/** `keys` name what the comment deals with. */
export const post = (keys: readonly string[], markdown: string): string =>
  `<!-- ralph: ${keys.join(' ')} -->\n${mask(markdown)}`;

/** Undefined for a comment that is not Ralph's. */
export const keysOf = ({ body }: Comment): string[] | undefined => MARK.exec(body)?.[1]?.split(' ');

export const withoutMark = ({ body }: Comment): string => body.replace(MARK, '').trim();

/** An agent's words, which mention nobody and refer to no issue. Its code stays code. */
export function quoted(words: string): string {
  const source = clipMiddle(printable(mask(words)).trim(), LONGEST);
  const inLine = (line: string) =>
    line
      .split(/`([^`]+)`/)
      .map((part, at) => (at % 2 ? code(part) : part.replace(/\S.*\S|\S/, text)))
      .join('')
      .trim();
  const blocks = fromMarkdown(source).children.map((node) =>
    node.type === 'code'
      ? codeBlock(node.value)
      : source.slice(node.position?.start.offset, node.position?.end.offset).split('\n').map(inLine).join('\n'),
  );
  return blocks.join('\n\n').replace(/^/gm, '> ');
}

/** Oldest first, and only what maintainers and Ralph wrote. Anyone can copy Ralph's mark. */
export async function trusted(forge: Forge, comments: readonly Comment[]): Promise<Comment[]> {
  const kept: Comment[] = [];
  for (const comment of comments)
    if (comment.body.trim() && (await forge.isMaintainer(comment.author))) kept.push(comment);
  return kept.sort((a, b) => a.at - b.at);
}

export const doubtOf = (forge: Forge, login: string): string =>
  `Ralph cannot tell whether ${login} has write access, so it ignores their comments and labels. ${forge.accessAdvice}`;

/** A warning for each author who may be a maintainer, and is ignored all the same. */
export async function doubtsAbout(forge: Forge, comments: readonly Comment[]): Promise<string[]> {
  const doubts: string[] = [];
  for (const author of new Set(comments.map((one) => one.author)))
    if (author && (await forge.isMaintainer(author)) === undefined) doubts.push(doubtOf(forge, author));
  return doubts;
}
