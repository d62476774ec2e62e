/** A simple command's words, without quotes or redirections. `$x` and `$(...)` are left as written. */
export interface Command {
  words: string[];
  /** It reads the output of the command before it. */
  piped: boolean;
}

/** Parentheses open and close a subshell. */
export type Step = Command | '(' | ')';

/** The index just past the `$(...)`, `${...}` or backquoted command that starts at `start`. */
export function endOfExpansion(text: string, start: number): number {
  if (text[start] === '`') return text.indexOf('`', start + 1) + 1 || text.length;
  const [open, close] = text[start + 1] === '(' ? '()' : '{}';
  let depth = 0;
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === open) depth++;
    else if (text[at] === close && --depth === 0) return at + 1;
  }
  return text.length;
}

export const startsExpansion = (text: string, at: number): boolean =>
  text[at] === '`' || text.startsWith('$(', at) || text.startsWith('${', at);

function readWord(text: string, start: number): { word: string; end: number } {
  let word = '';
  let quote = '';
  let at = start;
  while (at < text.length) {
    const char = text.charAt(at);
    let next = at + 1;
    if (char === quote) quote = '';
    else if (quote === "'") word += char;
    else if (char === '\\') word += text.charAt(next++).replace('\n', '');
    else if (startsExpansion(text, at)) {
      next = endOfExpansion(text, at);
      word += text.slice(at, next);
    } else if (quote) word += char;
    else if (char === '"' || char === "'") quote = char;
    else if (/[\s;&|()<>]/.test(char)) break;
    else word += char;
    at = next;
  }
  return { word, end: at };
}

const BLANK = /[^\S\n]+|\\\r?\n|#.*/y;
const REDIRECTION = /(?:\d*(?:<<<|<<-?|>>|[<>]&|>\||[<>])|&>>?)[ \t]*/y;
const SEPARATOR = /&&|\|\||[;&|()\n]/y;

/** Splits a script into simple commands. It reads any text, and gives control flow no meaning. */
export function parseShell(text: string): Step[] {
  const steps: Step[] = [];
  let command: Command = { words: [], piped: false };
  let hereDocuments: string[] = [];
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  const takeWord = () => {
    const { word, end } = readWord(text, at);
    at = end;
    return word;
  };

  while (at < text.length) {
    if (take(BLANK)) continue;
    const redirection = take(REDIRECTION)?.trim();
    if (redirection) {
      const target = takeWord();
      if (/^<<-?$/.test(redirection)) hereDocuments.push(target);
      // `sh < script` runs the script.
      if (redirection === '<' && command.words.length === 1) command.words.push(target);
      continue;
    }
    const separator = take(SEPARATOR);
    if (!separator) {
      command.words.push(takeWord());
      continue;
    }
    if (command.words.length > 0) steps.push(command);
    command = { words: [], piped: separator === '|' };
    if (separator === '(' || separator === ')') steps.push(separator);
    if (separator !== '\n') continue;
    for (const delimiter of hereDocuments) {
      while (at < text.length && take(/[^\n]*\n?/y)?.trim() !== delimiter);
    }
    hereDocuments = [];
  }
  return command.words.length > 0 ? [...steps, command] : steps;
}

export const commandsOf = (text: string): Command[] => parseShell(text).filter((step) => typeof step !== 'string');
