import type { Activity } from '../../core/agent.ts';
import type { Tone } from '../../core/line.ts';

/** The user's side of a planning command. Once `signal` is aborted, whatever waits here throws. */
export interface Dialog {
  signal: AbortSignal;
  /** Whether a person answers. Not with `--yes`, nor without a terminal. */
  attended: boolean;
  say(tone: Tone, text: string): void;
  /** Says that a file has been written, which stands even if the user declines the rest. */
  noteChange(text: string): void;
  /**
   * One line, from the terminal or a pipe. Empty with `--yes`, and at the end of the input.
   * Several lines that come at once are one answer, unless it `isOneOfMany`.
   */
  ask(question: string, options?: { isOneOfMany?: boolean }): Promise<string>;
  /** Enter and `--yes` take `suggested` (true). With neither a terminal nor `--yes`, the answer is `unasked` (false). */
  confirm(question: string, answers?: { suggested?: boolean; unasked?: boolean }): Promise<boolean>;
  /** Shows that something slow is under way. */
  during<T>(label: string, work: (onActivity: (activity: Activity) => void) => Promise<T>): Promise<T>;
}
