// Finds a provider's error in plain text, where it stands among the words of an agent and the output of its tools.
import { printable } from '../core/text.ts';
import { type ErrorReport, kindOf, knownKindOf } from './failures.ts';

/** An error is the last thing that a program prints, but for a hint or a link. */
const LAST_LINES = 6;
const LONGEST_LINE = 1000;

/** `Error: `, `[API Error: `, `12:00:01 ERROR `, `litellm.APIError: ` */
export const ERROR_LABEL = /^[\W\dTZ]*(?:(?:API |internal |stream )?error\b|fatal\b|[\w.]+(?:Error|Exception):)/i;
/** Words that no project's own output is likely to have. */
const FROM_PROVIDER =
  /^\W*API Error\b|\b(?:litellm|openai|anthropic)\.[\w.]*Error\b|\b(?:rate_limit|overloaded)_error\b|^\W*(?:error\W+|sorry, )?you(?:.ve| have|.re| are) (?:hit|reached|exhausted|out of) |usage limit (?:has been )?reached/i;
/** Somebody telling of work, a test's result, or code. */
const ABOUT_WORK =
  /\bI(?:.(?:ve|m|ll))? |\b(?:add(?:ed|ing|s)|implement\w*|wrote|writing|fix(?:ed|es|ing)|working on|handl(?:e[sdr]?|ing)|returns?|tests?|specs?|assert\w*|expect(?:s|ed)?|should|middleware|limiter|limiting|story|task|TODO)\b|(?<![\w/:.-])[\w./-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|md)\b|^\s*(?:[-+*✓✔] |(?:not )?ok \d|FAIL\b|PASS\b)/i;
/** A limit that is only named has not been reached. */
const HAPPENED =
  /exceed|reached|\bhit\b|exhaust|limited|throttled|too many|out of|used up|\b429\b|error|try again|retry|reset/i;
const ABOUT_LIMITS = /rate.?limit|throttl|quota|too many requests|\b429\b/i;

interface Context {
  prompt: string;
  /** The agent did other things before this text. */
  hasWorked: boolean;
  /** The program says that it has failed, as by its exit code. */
  hasFailed: boolean;
}

/** The error that `text` ends with, if it does. The more the agent has done, the surer the words have to be. */
export function errorInText(text: string, { prompt, hasWorked, hasFailed }: Context): ErrorReport | undefined {
  const lines = printable(text.slice(-16 * LONGEST_LINE))
    .split('\n')
    .filter((line) => line.trim() !== '' && !prompt.includes(`\n${line}\n`))
    .map((line) => line.slice(0, LONGEST_LINE));
  const isWork = (line: string) => ABOUT_WORK.test(line) && !FROM_PROVIDER.test(line) && !/^\s+at /.test(line);
  const from = Math.max(lines.length - LAST_LINES, lines.findLastIndex(isWork) + 1);
  const isAlone = !hasWorked && from === 0;
  const isTopic = ABOUT_LIMITS.test([prompt, ...lines.slice(0, from)].join('\n'));

  function tells(message: string): boolean {
    const kind = knownKindOf({ message });
    if (FROM_PROVIDER.test(message)) return hasFailed || isAlone || message === lines[0];
    if (kind === 'limit' && !HAPPENED.test(message)) return false;
    const isSpent = kind === 'limit' || kind === 'credit';
    if (!isAlone) return hasFailed && isSpent && !isTopic;
    return hasFailed ? kind !== undefined : ERROR_LABEL.test(message) || (isSpent && lines.length <= 2 && !isTopic);
  }

  const last = lines.slice(from);
  const at = last.findIndex(tells);
  const start = at < 0 && isAlone ? last.findIndex((line) => ERROR_LABEL.test(line)) : at;
  if (start < 0) return undefined;
  const message = last.slice(start).join('\n');
  return { message, kind: kindOf({ message }) };
}

/** Whether some line tells of work on the project. */
export const mentionsWork = (text: string): boolean => text.split('\n').some((line) => ABOUT_WORK.test(line));
