// What the flags' parsers refuse, for the library's callers, who have none.

import { inspect } from 'node:util';
import * as z from 'zod/mini';
import { suggestKey } from '../../config/suggest.ts';
import type { Control } from '../../core/control.ts';
import { usageError } from '../../core/errors.ts';
import type { RunOptions } from '../../core/settings.ts';

type Rule = [wanted: string, schema: z.ZodMiniType];

const filled = z.string().check(z.regex(/\S/));
const positive = z.number().check(z.positive());
const paths = z.optional(z.array(filled));
const titled = z.object({ title: filled, allow: paths });

const anyText: Rule = ['a string', z.string()];
const text: Rule = ['a string that is not empty', filled];
const texts: Rule = ['an array of strings that are not empty', z.array(filled)];
const flag: Rule = ['true or false', z.boolean()];
const count: Rule = ['a whole number, 1 or more', z.int().check(z.positive())];
const duration: Rule = ['a number of milliseconds, above 0', positive];
const oneOf = (...words: string[]): Rule => [`one of ${words.join(', ')}`, z.enum(words)];

const RULES: Record<keyof RunOptions, Rule> = {
  task: anyText,
  isOutside: flag,
  issue: ['an array of issue numbers', z.array(z.int().check(z.positive()))],
  label: texts,
  loop: flag,
  prompt: anyText,
  completionPromise: text,
  prd: text,
  progress: text,
  promptFile: text,
  engine: text,
  engineCommand: text,
  model: text,
  fallback: texts,
  escalate: texts,
  verifyCommand: texts,
  maxIterations: count,
  maxAttempts: count,
  branch: text,
  autoCommit: flag,
  resume: flag,
  pick: oneOf('priority', 'agent'),
  review: oneOf('auto', 'always', 'never'),
  proof: oneOf('auto', 'require', 'off'),
  allowRed: flag,
  timeout: duration,
  idleTimeout: duration,
  gateTimeout: duration,
  maxCost: ['an amount of US dollars, above 0', positive],
  maxTime: duration,
  until: text,
  reserve: ['a share from 0 to below 1', z.number().check(z.gte(0), z.lt(1))],
  worktree: flag,
  parallel: count,
  sandbox: flag,
  temporal: text,
  remote: text,
};

const isOption = (key: string): key is keyof RunOptions => Object.hasOwn(RULES, key);

/** An unknown option is refused too: a misspelt limit would otherwise be no limit. */
export function checkOptions(options: RunOptions): void {
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!isOption(key)) {
      const meant = suggestKey(key, Object.keys(RULES));
      throw usageError(`There is no option ${key}.`, meant ? `Did you mean ${meant}?` : 'Leave it out.');
    }
    const [wanted, schema] = RULES[key];
    if (!schema.safeParse(value).success) throw usageError(`${key} cannot be ${inspect(value)}.`, `Give ${wanted}.`);
  }
}

const story = { story: text };
const CONTROLS: Record<Control['kind'], Record<string, Rule>> = {
  pause: {},
  continue: {},
  stop: {},
  say: { text },
  unsay: { text },
  fix: { ...story, text, source: ['user, agent or outside', z.optional(z.enum(['user', 'agent', 'outside']))] },
  skip: story,
  retry: { ...story, note: ['a string', z.optional(z.string())], allow: ['an array of paths', paths] },
  done: story,
  reopen: story,
  apply: { edit: text },
  reject: { ...story, reason: text },
  add: { story: ['an object with a title, and any `allow` as an array', titled] },
  split: { ...story, parts: ['an array of objects with a title', z.array(titled)] },
};

/** A malformed request would go into the journal, and stay there. */
export function checkControl(control: Control, options: { requestId?: string; title?: string }): void {
  for (const key of ['requestId', 'title'] as const) {
    if (!z.optional(filled).safeParse(options[key]).success)
      throw usageError(`${key} cannot be ${inspect(options[key])}.`, `Give ${text[0]}.`);
  }
  const kinds = Object.keys(CONTROLS);
  if (!kinds.includes(control?.kind))
    throw usageError(`${inspect(control)} is not a request.`, `Give a \`kind\`: ${kinds.join(', ')}.`);
  const given: Record<string, unknown> = control;
  for (const [key, [wanted, schema]] of Object.entries(CONTROLS[control.kind])) {
    if (!schema.safeParse(given[key]).success)
      throw usageError(`The ${key} of a ${control.kind} request is ${inspect(given[key])}.`, `Give ${wanted}.`);
  }
}
