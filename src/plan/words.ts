// The vocabulary that every format shares: what keys are called, and what their values mean.
import type { Story } from '../core/plan.ts';

/** `acceptanceCriteria`, `acceptance_criteria` and `Acceptance Criteria` are one word. */
export const fold = (word: string): string =>
  /^[a-zA-Z]*$/.test(word) ? word.toLowerCase() : word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const words = (list: string) => list.split(' ');

/** Folded, and best first. */
export const KEYS = {
  id: words('id storyid taskid featureid'),
  title: words('title name story feature task summary subject'),
  /** More that the agent should read. Bookkeeping, which agents add and change, is left out. */
  context: words(
    'userstory story requirement requirements goal context scope outofscope constraints action instructions prompt technicalnotes hints files targetfiles spec references behavior uservisiblebehavior actionitems',
  ),
  description: words('description desc text content details'),
  criteria: words(
    'acceptancecriteria acceptance criteria successcriteria definitionofdone donewhen steps verificationsteps stepstoverify testcases teststrategy subtasks',
  ),
  /** True or false. */
  flag: words('passes passed pass passing done completed complete isdone iscompleted iscomplete finished implemented'),
  /** A word. */
  status: words('status state'),
  skip: words('skipped skip cancelled canceled deferred optional outofscope'),
  priority: words('priority'),
  dependsOn: words('dependson dependencies depends deps blockedby requires'),
  /** Their name says that they hold commands. */
  command: words('verifycommands verifycommand verificationcommands verificationcommand testcommand testcommands'),
  /** These hold commands in some plans and prose in others. */
  check: words('verify verification validation teststeps tests test'),
  allow: words('allow'),
  engine: words('engine'),
  model: words('model'),
  importedFrom: words('importedfrom'),
  notes: words('notes note'),
  project: words('project projectname name title'),
  branch: words('branchname branch'),
  gates: words('qualitygates gates validationcommands verify'),
};

const DONE = words(
  'true yes y 1 x done complete completed finished pass passed passes passing closed resolved implemented verified shipped merged fixed',
);
const UNSTARTED = words(
  'false no n 0 pending todo open notstarted planned new ready backlog queued notdone incomplete',
);
const STARTED = words(
  'inprogress wip doing started running partial partiallycomplete partiallydone review inreview needsreview blocked waiting onhold fail failed failing error',
);
const SKIPPED = words(
  'skipped skip cancelled canceled wontdo wontfix dropped obsolete deferred postponed outofscope descoped abandoned superseded',
);

const STATES = new Map<string, Story['state']>([
  ...DONE.map((word) => [word, 'done'] as const),
  ...[...UNSTARTED, ...STARTED].map((word) => [word, 'open'] as const),
  ...SKIPPED.map((word) => [word, 'skipped'] as const),
]);

const RESERVATION =
  /\b(?:except|excluding|but|however|apart|aside|save for|minus|without|partial(?:ly)?|partly|in part|mostly|almost|nearly|only|so far|still|yet|pending|awaiting|needs?|missing|remain\w*|left|to ?do|wip|untested|unverified|not|failing|blocked|reverted|reopened|rolled back|maybe|probably|ish|i think|if|when|once|until|unless)\b|(?<![\d.])\d\d? ?%|\?/i;

/** `Done except tests`, `Complete: no`, `Done?`. A remark, as in `Done (see the log)`, takes nothing back. */
export function isNearlyDone(text: string): boolean {
  const [, word = '', rest = ''] = /^[*_`]*(\[[xX]\]|[✅✔✓☑]\ufe0f?|[a-zA-Z]+)(.*)/su.exec(text.slice(0, 300)) ?? [];
  if (rest === '' || !(DONE.includes(word.toLowerCase()) || /^\W/.test(word))) return false;
  const [, part, whole] = /(?<![\d/])(\d+)(?: of |\/)(\d+)(?![\d/])/.exec(rest) ?? [];
  const isFraction = Number(part) < Number(whole) && /\bof\b|\d [a-z]/.test(rest);
  return RESERVATION.test(rest) || isFraction || /^[\W_]*(?:no|false|n|0)[\W_]*$/i.test(rest);
}

/** Undefined for a word that says nothing about being done, such as `active`. */
export function stateOf(word: string): Story['state'] | undefined {
  if (STATES.has(word)) return STATES.get(word);
  if (/^[✅✔✓☑]\ufe0f?$/u.test(word.trim())) return 'done';
  if (/^-\d/.test(word)) return undefined;
  if (isNearlyDone(word)) return 'open';
  const state = STATES.get(fold(word.replace(/^\[[xX]\] ?(?=\p{L})/u, '')));
  const rest = word.trim().replace(/^(?:\[ \]|[⬜☐❌⏳🔲🚧🔄]\ufe0f?)/u, '');
  // `[ ] Complete` is a box still to be ticked.
  const isUnticked = rest !== word.trim() && (rest === '' || state === 'done');
  return isUnticked ? 'open' : state;
}

export const isUnstarted = (word: string): boolean => UNSTARTED.includes(fold(word));

const PRIORITIES = [
  words('critical urgent highest blocker'),
  words('high must musthave'),
  words('medium med normal should shouldhave'),
  words('low could couldhave nicetohave'),
  words('lowest'),
];

/** `2`, `"2"`, `P2` and `medium` are all 2. */
export function priorityOf(value: string): number | undefined {
  const number = /^p?(-?\d+(?:\.\d+)?)(?![\w.])/i.exec(value.trim())?.[1];
  if (number !== undefined) return Number(number);
  const names = [fold(value), fold(/\p{L}+/u.exec(value)?.[0] ?? '')];
  const rank = PRIORITIES.findIndex((level) => names.some((name) => level.includes(name)));
  return rank < 0 ? undefined : rank;
}

/** What people write for "no dependencies". */
export const isNothing = (text: string): boolean => /^(?:none\b|n\/a\b|null$|nothing\b|[\s\p{P}]*$)/iu.test(text);

/** Undefined for what cannot name an engine or its model. `Model: Order` is about the product. */
export function agentNameIn(text = ''): string | undefined {
  const name = /^(?:opus|sonnet|haiku|gpt|gemini|claude|codex|amp|kiro|opencode|cursor|copilot)\b/i.test(text)
    ? text.toLowerCase()
    : text;
  return /^[a-z][\w.:/@[\]-]{0,100}$/.test(name) && !isNothing(name) && name !== 'default' ? name : undefined;
}
