import type { Activity } from '../../core/agent.ts';
import type { Tone } from '../../core/line.ts';

/** The user's side of a planning command. Once `signal` is aborted, whatever waits here throws. */
export interface Dialog {
  signal: AbortSignal;
  /** Whether a person answers. Not with `--yes`, nor without a terminal. */
  attended: boolean;
  say(tone: Tone, text: string): void;
  /** One line, from the terminal or a pipe. Empty with `--yes`, and at the end of the input. */
  ask(question: string): Promise<string>;
  /** Enter and `--yes` take `suggested` (true). With neither a terminal nor `--yes`, the answer is `unasked` (false). */
  confirm(question: string, answers?: { suggested?: boolean; unasked?: boolean }): Promise<boolean>;
  /** Shows that something slow is under way. */
  during<T>(label: string, work: (onActivity: (activity: Activity) => void) => Promise<T>): Promise<T>;
}
