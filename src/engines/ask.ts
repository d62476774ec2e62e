import { startTimer } from '../sys/clock.ts';
import { Excerpt } from '../sys/output.ts';
import { supervise } from '../sys/supervise.ts';

const PATIENCE_MS = 15_000;
const MAX_ANSWER = 64 * 1024;

export interface Answer {
  code: number;
  stdout: string;
}

/** Asks a CLI about itself. Undefined where it gives no answer: some wait for a login instead. */
export async function ask(command: string, args: string[], env?: Record<string, string>): Promise<Answer | undefined> {
  const stdout = new Excerpt(MAX_ANSWER);
  const child = supervise({ command, args, env, cwd: process.cwd(), onStdout: (chunk) => stdout.push(chunk) });
  const timer = startTimer(PATIENCE_MS, child.stop);
  const { code } = await child.done.finally(timer.cancel);
  return code === null ? undefined : { code, stdout: stdout.text() };
}
