import { leadingOptions } from './arguments.ts';
import { foundBy } from './output.ts';
import type { Program, Scope, Tracer } from './scope.ts';
import { UNKNOWN, unique, wordsOf } from './values.ts';

/** Runs a command for each item, which takes the place of `mark`, or else comes last. */
function forEachItem(items: string[], words: string[], mark: string | undefined, scope: Scope, tracer: Tracer): void {
  for (const item of unique(items)) {
    tracer.spend(words.join(' ').length);
    const command = mark ? words.map((word) => word.split(mark).join(item)) : [...words, item];
    tracer.command(command, { ...scope, input: undefined });
  }
}

export const xargs: Program = (args, scope, tracer) => {
  const spaced = args.flatMap((arg) => (/^-I./.test(arg) ? ['-I', arg.slice(2)] : arg));
  const { rest, values } = leadingOptions(spaced, '-n -P -I -L -d -j -a');
  // GNU parallel takes its items after `:::`.
  const at = rest.includes(':::') ? rest.indexOf(':::') : rest.length;
  const input = (values('-a').length === 0 && scope.input?.flatMap(wordsOf)) || [UNKNOWN];
  const mark = values('-I')[0] ?? rest.find((word) => word === '{}');
  forEachItem(at < rest.length ? rest.slice(at + 1) : input, rest.slice(0, at), mark, scope, tracer);
};

export const find: Program = (args, scope, tracer) => {
  for (const [at, arg] of args.entries()) {
    if (!/^-(exec|ok)(dir)?$/.test(arg)) continue;
    const end = args.findIndex((word, index) => index > at && /^[;+]$/.test(word));
    forEachItem(foundBy(args.slice(0, at)), args.slice(at + 1, end), '{}', scope, tracer);
  }
};
