import { printable } from './text.ts';

export type Tone =
  /** Opens a run or an attempt, or sums a run up. */
  | 'title'
  | 'info'
  | 'quiet'
  | 'good'
  | 'warning'
  | 'bad'
  /** The agent's own words. */
  | 'speech'
  /** A tool call that is under way, worked or failed. */
  | 'tool'
  | 'tool-ok'
  | 'tool-failed'
  /** A line of a gate's output. */
  | 'output'
  /** A command for the user to paste. */
  | 'command';

/** Something to tell the user. Its text has no control characters, but may have newlines and tabs. */
export interface Line {
  tone: Tone;
  text: string;
  story?: string;
}

export const line = (tone: Tone, text: string): Line => ({ tone, text: printable(text).trim() });
