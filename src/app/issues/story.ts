// An issue's text as a story.
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import type { NewStory } from '../../core/plan.ts';
import { clip, oneLine, printable } from '../../core/text.ts';
import type { Comment, Issue } from '../../forges/forge.ts';
import { mask } from '../../sys/secrets/mask.ts';
import { keysOf } from '../forge/posts.ts';

const DEPENDENCIES =
  /(?<!\b(?:not|never|longer|n't) )\b(?:depends? (?:up)?on|blocked by):?((?:\s*(?:,|&|and\b)?\s*(?:issues? )?#\d+)+)/gi;

function nodesOf(markdown: string): Nodes[] {
  const all: Nodes[] = [];
  const due: Nodes[] = [fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] })];
  for (let node = due.pop(); node; node = due.pop()) {
    all.push(node);
    if ('children' in node) due.push(...node.children.toReversed());
  }
  return all;
}

const spanOf = ({ position }: Nodes) => [position?.start.offset ?? 0, position?.end.offset ?? 0] as const;

/** As the maintainer saw it: a page shows no HTML comments. */
export function visible(markdown: string): string {
  let text = printable(markdown);
  for (const node of nodesOf(text).reverse()) {
    if (node.type !== 'html') continue;
    const [start, end] = spanOf(node);
    text = text.slice(0, start) + text.slice(start, end).replace(/<!--[\s\S]*?(?:-->|$)/g, '') + text.slice(end);
  }
  return mask(text).trim();
}

/** A ticked item is done, or is a form's "I have searched the issues". */
const checklistOf = (markdown: string): string[] =>
  nodesOf(markdown).flatMap((node) => {
    const [first] = node.type === 'listItem' && node.checked === false ? node.children : [];
    return (first && oneLine(markdown.slice(...spanOf(first))).replace(/^\[ \] /, '')) || [];
  });

/** The numbers after "depends on" and "blocked by", outside code. */
export function dependenciesIn(markdown: string): number[] {
  const prose = nodesOf(markdown).map((node) =>
    node.type === 'text' ? node.value : /code/i.test(node.type) ? '.' : '',
  );
  const lists = [...oneLine(prose.join(' ')).matchAll(DEPENDENCIES)];
  return lists.flatMap(([, list = '']) => list.match(/\d+/g) ?? []).map(Number);
}

/** By this, a story's text and its messages tell which comments they have. */
export const sourceOf = ({ url }: Comment): string => `(${url})`;

export const wordsOf = (comment: Comment): string =>
  `${keysOf(comment) ? 'Ralph' : comment.author} wrote ${sourceOf(comment)}:\n${visible(comment.body)}`;

/** `comments` are the maintainers', and the questions that Ralph has asked from another clone. */
export function storyOf(issue: Issue, comments: readonly Comment[]): NewStory {
  const body = visible(issue.body);
  return {
    id: `issue-${issue.number}`,
    title: clip(oneLine(mask(issue.title)), 250) || `Issue ${issue.number}`,
    description: [body, ...comments.map(wordsOf)].filter(Boolean).join('\n\n') || undefined,
    criteria: checklistOf(body),
    importedFrom: issue.url,
  };
}
