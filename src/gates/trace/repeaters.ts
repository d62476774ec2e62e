import { leadingOptions } from './arguments.ts';
import { foundBy } from './output.ts';
import type { Program } from './scope.ts';
import { UNKNOWN, unique, wordsOf } from './values.ts';

/** Runs a command for each item, which takes the place of `mark`, or else comes last. */
const forEachItem =
  (items: readonly string[], mark: string | undefined): Program =>
  (words, scope, tracer) => {
    for (const item of unique(items)) {
      tracer.spend(words.join(' ').length);
      tracer.command(mark ? words.map((word) => word.split(mark).join(item)) : [...words, item], {
        ...scope,
        input: undefined,
      });
    }
  };

export const xargs: Program = (args, scope, tracer) => {
  const spaced = args.flatMap((arg) => (/^-I./.test(arg) ? ['-I', arg.slice(2)] : arg));
  const { rest, values } = leadingOptions(spaced, '-n -P -I -L -d -j -a');
  const [words, given] = rest.includes(':::')
    ? [rest.slice(0, rest.indexOf(':::')), rest.slice(rest.indexOf(':::') + 1)]
    : [rest];
  const items = given ?? (values('-a').length > 0 ? undefined : scope.input?.flatMap(wordsOf)) ?? [UNKNOWN];
  forEachItem(items, values('-I')[0] ?? words.find((word) => word === '{}'))(words, scope, tracer);
};

export const find: Program = (args, scope, tracer) => {
  for (const [at, arg] of args.entries()) {
    if (!/^-(exec|ok)(dir)?$/.test(arg)) continue;
    const end = args.findIndex((word, index) => index > at && /^[;+]$/.test(word));
    forEachItem(foundBy(args.slice(0, at)), '{}')(args.slice(at + 1, end), scope, tracer);
  }
};
