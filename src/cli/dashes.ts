// Phones and word processors turn two hyphens into a dash, and curl quotes. Left as it is, such a flag, or most of its
// value, would become a part of the prompt.
import type { Command, Option } from 'commander';

const DASH = /[\u2010-\u2015\u2212\uff0d]/g;
const LIKE_A_FLAG = /^-{1,3}([a-z][a-z\d-]*)(?==|$)/i;

const optionsOf = (command: Command): Option[] => [...command.options, ...command.commands.flatMap(optionsOf)];

const OPENING = /^(-[\w-]+=)?[“„«‘‚](\S*)$/;

/** A flag's value in curled quotes, which the shell has cut at its spaces, is one word again. */
export function withoutCurledQuotes(argv: string[], program: () => Command): string[] {
  if (!argv.some((word) => OPENING.test(word))) return argv;
  const flags = optionsOf(program()).flatMap(({ long, short, required }) => (required ? [long, short] : []));
  const words = [...argv];
  for (let at = 0; at < words.length && words[at] !== '--'; at++) {
    const [, flag = '', start] = OPENING.exec(words[at] ?? '') ?? [];
    if (start === undefined || !flags.includes(flag ? flag.slice(0, -1) : (words[at - 1] ?? ''))) continue;
    const rest = [start, ...words.slice(at + 1)];
    const closing = /[‘‚]/.test(words[at]?.[flag.length] ?? '') ? /[’‘]$/ : /[”“»]$/;
    const count = rest.findIndex((word) => closing.test(word)) + 1;
    if (count > 0) words.splice(at, count, flag + rest.slice(0, count).join(' ').slice(0, -1));
  }
  return words;
}

/** A word that is shaped like a flag gets its hyphens back. If it is no flag, the parser then says so. */
export function withHyphens(argv: string[], program: () => Command): string[] {
  if (!argv.some((word) => word.search(DASH) >= 0)) return argv;
  const options = optionsOf(program());
  const named = (flag = '') => options.filter(({ long, short }) => flag === long || flag === short);
  const words: string[] = [];
  for (const [at, word] of argv.entries()) {
    if (word === '--') return [...words, ...argv.slice(at)];
    const before = words.at(-1) ?? '';
    const isValue = named(before).some(({ required }) => required);
    const [typed, name] = (word.search(DASH) >= 0 && !isValue && LIKE_A_FLAG.exec(word.replace(DASH, '-'))) || [];
    if (typed && name)
      words.push((name.length === 1 ? `-${name}` : `--${name.toLowerCase()}`) + word.slice(typed.length));
    // The dash may have got a space after it, too.
    else if (/^[–—]$/.test(before) && word.includes('-') && named(`--${word}`).length > 0)
      words.splice(-1, 1, `--${word}`);
    else words.push(word);
  }
  return words;
}
