import { CommanderError } from 'commander';
import { messageOf, RalphError } from '../core/errors.ts';
import { printable } from '../core/text.ts';
import { createProgram } from './program.ts';

export async function main(argv: string[]): Promise<void> {
  // A closed pipe or terminal must not end a run in mid-step.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    await createProgram().parseAsync(argv, { from: 'user' });
  } catch (error) {
    process.exitCode = explain(error, argv.includes('--json'));
  }
}

/** Tells the user what went wrong, and returns the exit code. */
function explain(error: unknown, json: boolean): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const fault =
    error instanceof RalphError
      ? error
      : new RalphError('failed', messageOf(error), {
          next: 'To see where this came from, run it again with RALPH_DEBUG=1.',
        });
  const { code, message, next } = fault;
  if (json) process.stdout.write(`${JSON.stringify({ error: { code, message, next } })}\n`);
  process.stderr.write(printable(`ralph: ${message}\n${next}\n`));
  if (process.env.RALPH_DEBUG) console.error(error);
  return fault.exitCode;
}
