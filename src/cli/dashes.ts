// Phones and word processors turn two hyphens into a dash. Left as it is, such a flag would become a part of the prompt.
import type { Command, Option } from 'commander';

const DASH = /[\u2010-\u2015\u2212\uff0d]/g;
const LIKE_A_FLAG = /^-{1,3}([a-z][a-z\d-]*)(?==|$)/i;

const optionsOf = (command: Command): Option[] => [...command.options, ...command.commands.flatMap(optionsOf)];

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
