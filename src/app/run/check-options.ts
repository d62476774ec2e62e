// What the flags' parsers refuse, for the library's callers, who have none.
import { inspect } from 'node:util';
import { suggestKey } from '../../config/suggest.ts';
import type { Control } from '../../core/control.ts';
import { usageError } from '../../core/errors.ts';
import { isObject } from '../../core/objects.ts';
import type { RunOptions } from '../../core/settings.ts';

interface Rule {
  wanted: string;
  accepts(value: unknown): boolean;
}

const anyText: Rule = { wanted: 'a string', accepts: (value) => typeof value === 'string' };
const text: Rule = {
  wanted: 'a string that is not empty',
  accepts: (value) => typeof value === 'string' && value.trim() !== '',
};
const texts: Rule = {
  wanted: 'an array of strings that are not empty',
  accepts: (value) => Array.isArray(value) && value.every(text.accepts),
};
const flag: Rule = { wanted: 'true or false', accepts: (value) => typeof value === 'boolean' };

const oneOf = (...words: string[]): Rule => ({
  wanted: `one of ${words.join(', ')}`,
  accepts: (value) => words.some((word) => word === value),
});

const number = (wanted: string, isInRange: (value: number) => boolean): Rule => ({
  wanted,
  accepts: (value) => typeof value === 'number' && Number.isFinite(value) && isInRange(value),
});
const count = number('a whole number, 1 or more', (value) => Number.isInteger(value) && value >= 1);
const duration = number('a number of milliseconds, above 0', (ms) => ms > 0);

const RULES: Record<keyof RunOptions, Rule> = {
  task: anyText,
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
  verifyCommand: texts,
  maxIterations: count,
  maxAttempts: count,
  branch: text,
  autoCommit: flag,
  resume: flag,
  pick: oneOf('priority', 'agent'),
  review: oneOf('auto', 'always', 'never'),
  allowRed: flag,
  timeout: duration,
  idleTimeout: duration,
  gateTimeout: duration,
  maxCost: number('an amount of US dollars, above 0', (dollars) => dollars > 0),
  maxTime: duration,
  until: text,
  reserve: number('a share from 0 to below 1', (share) => share >= 0 && share < 1),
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
    const { accepts, wanted } = RULES[key];
    if (!accepts(value)) throw usageError(`${key} cannot be ${inspect(value)}.`, `Give ${wanted}.`);
  }
}

const story = { story: text };
const allow: Rule = { ...texts, accepts: (value) => value === undefined || texts.accepts(value) };
const newStory: Rule = {
  wanted: 'an object with a title, and any `allow` as an array',
  accepts: (value) => isObject(value) && text.accepts(value.title) && allow.accepts(value.allow),
};
const CONTROLS: Record<Control['kind'], Record<string, Rule>> = {
  pause: {},
  continue: {},
  stop: {},
  say: { text },
  skip: story,
  retry: { ...story, allow },
  done: story,
  reopen: story,
  reject: { ...story, reason: text },
  add: { story: newStory },
  split: {
    ...story,
    parts: {
      wanted: 'an array of objects with a title',
      accepts: (value) => Array.isArray(value) && value.every(newStory.accepts),
    },
  },
};

/** A malformed request would go into the journal, and stay there. */
export function checkControl(control: Control): void {
  const kinds = Object.keys(CONTROLS);
  if (!kinds.includes(control?.kind))
    throw usageError(`${inspect(control)} is not a request.`, `Give a \`kind\`: ${kinds.join(', ')}.`);
  const given: Record<string, unknown> = control;
  for (const [key, { wanted, accepts }] of Object.entries(CONTROLS[control.kind])) {
    if (!accepts(given[key]))
      throw usageError(`The ${key} of a ${control.kind} request is ${inspect(given[key])}.`, `Give ${wanted}.`);
  }
}
