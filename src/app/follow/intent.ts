// What a comment is for, as far as that can be told without an agent. An agent that finds otherwise says so.
import { fromMarkdown } from 'mdast-util-from-markdown';

export type Intent = 'nothing' | 'question' | 'change';

const PRAISE =
  /\b(?:thanks?|thx|ty|cheers|lgtm|sgtm|approved?|approving|nice(?:ly)?|great|good|perfect|awesome|excellent|cool|neat|fine|better|love|brilliant|appreciated?|ok(?:ay)?|ship|merging|well done|makes sense|got it|understood|works|agreed|danke|merci|gracias)\b/g;
const FILLER =
  /\b(?:you|ralph|a|an|the|lot|very|so|much|many|really|all|for|to|me|this|that|it|is|s|was|i|ll|will|and|now|looks?|looking|sounds|job|work|one|catch|stuff|fix(?:es|ed|ing)?|changes?|updates?|quick|fast|help|answer|explanation|explaining|again|exactly|what|wanted|needed|ready|go|merge|here|done|indeed|clean|see|ah|oh|yep|turnaround)\b/g;
const CLOSES = /\b(?:thanks?|thx|ty|cheers|lgtm|approv\w+|danke|merci|gracias)\b/;
const AGREES = /\b(?:ok(?:ay)?|fine|agreed|yep|go|sgtm|sounds)\b/;
const ASKS_TO_EXPLAIN = /\b(?:explain|tell me|clarify|elaborate|remind me|walk me)\b/;
const ASKS_FOR_CHANGE =
  /\b(?:please|pls|let's|(?:can|could|would|will) (?:you|we)|why not|(?:how|what) about|(?:would you )?mind \w+ing|shouldn't|should (?:be|not))\b|(?:^|[.!?:,]\s+|\n)(?:maybe |just |also |so )?(?:fix|add|remove|rename|use|change|make|move|drop|delete|replace|handle|return|update|extract|revert)\b/;

/** Without what it quotes, and without its code. */
const proseOf = (markdown: string): string =>
  fromMarkdown(markdown)
    .children.flatMap(({ type, position }) =>
      type === 'blockquote'
        ? []
        : type === 'code'
          ? 'code'
          : markdown.slice(position?.start.offset, position?.end.offset),
    )
    .join('\n')
    .replace(/`[^`]*`/g, 'code')
    .replace(/https?:\/\/\S+/g, 'link')
    .replace(/(?<!\w)@[\w-]+|:[\w+-]+:/g, '')
    .replaceAll('’', "'")
    .toLowerCase()
    .trim();

/** `isAnswer`: it follows a question of Ralph's, where even "ok" says something. */
export function intentOf(markdown: string, isAnswer = false): Intent {
  const prose = proseOf(markdown);
  const hasWords = (text: string) => /\p{L}/u.test(text);
  const isQuestion = /[?？]/.test(prose);
  const rest = prose.replace(PRAISE, '');
  const onlyPraises = rest !== prose && !hasWords(rest.replace(FILLER, '')) && !ASKS_FOR_CHANGE.test(prose);
  if (isAnswer && !isQuestion) return onlyPraises && CLOSES.test(prose) && !AGREES.test(prose) ? 'nothing' : 'change';
  if (!hasWords(prose) || (onlyPraises && !isQuestion)) return 'nothing';
  if (markdown.includes('```suggestion')) return 'change';
  const asksToExplain = prose.replace(
    new RegExp(`(?:(?:can|could|would) you |please )+(?=${ASKS_TO_EXPLAIN.source})`, 'g'),
    '',
  );
  return (isQuestion || asksToExplain !== prose) && !ASKS_FOR_CHANGE.test(asksToExplain) ? 'question' : 'change';
}
