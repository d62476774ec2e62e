import { enclosingBracket, endOfStatement, matches, type Source, tokensOf } from './source.ts';

/** The value that a variable was last given. */
export type Lookup = (name: string) => string[] | undefined;

export const fillIn = (tokens: string[], lookUp: Lookup): string[] =>
  tokens.flatMap((token, at) => (tokens[at - 1] === '.' || tokens[at + 1] === ':' ? token : (lookUp(token) ?? token)));

const ASSIGNMENT = /^[ \t]*(?:(?:const|let|var|val|mut) +)*(\w+)(?: *:[^=\n]{1,80})? *:?=(?![=>])\s*/;
const FUNCTION_VALUE = /(?:async\s*)?(?:function\b|lambda\b|(?:\([^()]*\)|\w+)\s*=>|(?:vi|jest)\.fn\b)/;
const FUNCTION = new RegExp(`\\b(?:function|def) +(\\w+)|${ASSIGNMENT.source}${FUNCTION_VALUE.source}`);
const MAX_CHARACTERS = 4000;
const MAX_TOKENS = 200;

/** The names of the functions that a JavaScript or Python file defines. */
export const functionsIn = ({ code }: Source): Set<string> =>
  new Set(matches(code, FUNCTION).map(([, declared, assigned = '']) => declared ?? assigned));

/** Tells the variables that are known at a position, of those given a value since `from`. */
export function variablesIn(source: Source): (from: number, at: number) => Lookup {
  const values = new Map<string, { end: number; tokens: string[] }[]>();
  for (const { 0: head, 1: name = '', index } of matches(source.code, ASSIGNMENT)) {
    const start = index + head.length;
    const isKeywordArgument = source.code[enclosingBracket(source, index)] === '(';
    if (isKeywordArgument || source.code.slice(start, start + 200).search(FUNCTION_VALUE) === 0) continue;
    const end = endOfStatement(source, start);
    const tokens = tokensOf(source, { start, end: Math.min(end, start + MAX_CHARACTERS) });
    if (!values.has(name)) values.set(name, []);
    values.get(name)?.push({ end, tokens: tokens.slice(0, MAX_TOKENS) });
  }
  return (from, at) => {
    const written: Lookup = (name) => values.get(name)?.findLast(({ end }) => from <= end && end <= at)?.tokens;
    return (name) => {
      const tokens = written(name);
      return tokens && fillIn(tokens, written);
    };
  };
}
