// A token is a word, an operator or a mark of the code. A string is a `"` followed by its content.
import { createHash } from 'node:crypto';

export const isLiteral = (token: string): boolean =>
  /^("|-?\d|(true|false|null|undefined|nil|None|True|False)$)/.test(token);
export const isName = (token: string): boolean => /^[\p{L}_$@]/u.test(token) && !isLiteral(token);

/** The form that the rules in dialects.ts are matched against: spaces between the tokens, and `""` for any string. */
export const codeOf = (tokens: string[]): string => tokens.map((token) => (token[0] === '"' ? '""' : token)).join(' ');

/** The same for any style of quotes. A long string is shortened, since it may be compared many times. */
export function stringToken(content: string): string {
  const plain = content.replace(/\\(['"`])|\r/g, '$1');
  return `"${plain.length > 200 ? plain.slice(0, 100) + createHash('sha1').update(plain).digest('hex') : plain}`;
}

/** Where each argument ends, of the list that opens at `open`. */
export function argumentEnds(tokens: string[], open: number): number[] {
  const ends: number[] = [];
  for (let at = open + 1, depth = 1; at < tokens.length && depth > 0; at++) {
    const token = tokens[at];
    if (token === '(' || token === '[' || token === '{') depth++;
    if (token === ')' || token === ']' || token === '}') depth--;
    if (depth === 0 || (depth === 1 && token === ',')) ends.push(at);
  }
  return ends;
}
