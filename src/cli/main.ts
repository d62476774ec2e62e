import { CommanderError } from 'commander';
import { type CommandLine, hasFlag, LOCAL, splitCommandLine } from '../app/command-line.ts';
import { defaultHost } from '../config/layers.ts';
import { asFault } from '../core/errors.ts';
import { printable, printableJson } from '../core/text.ts';
import { withHyphens, withoutCurledQuotes } from './dashes.ts';
import { createProgram } from './program.ts';

export async function main(typed: string[]): Promise<void> {
  const argv = withoutCurledQuotes(withHyphens(typed, createProgram), createProgram);
  // A closed pipe or terminal must not end a run in mid-step.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    const line = splitCommandLine(argv);
    const host = line.host ?? (staysLocal(line) ? undefined : await defaultHost());
    const isRemote = host !== undefined && host !== LOCAL;
    // The other machine parses the command: its Ralph may know flags that this one does not.
    const code = isRemote ? await (await import('./commands/host.ts')).runRemotely(host, line) : undefined;
    if (code === undefined) await createProgram().parseAsync(argv, { from: 'user' });
    else process.exitCode = code;
  } catch (error) {
    process.exitCode = await explain(error, splitCommandLine(argv));
  }
}

/** What a default host does not apply to: help, the tour, and whatever a detached run's own children ask. */
function staysLocal({ rest }: CommandLine): boolean {
  const [command = 'help'] = rest;
  return (
    /^(help|demo|completion|__.*)$/.test(command) ||
    hasFlag(rest, '--help', '-h', '--version', '-V') ||
    Boolean(process.env.RALPH_UNATTENDED)
  );
}

/** Tells the user what went wrong, and returns the exit code. */
async function explain(error: unknown, { json, project }: CommandLine): Promise<number> {
  const printJson = (fault: object) => json && process.stdout.write(`${printableJson({ error: fault })}\n`);
  // Commander has printed its own message.
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return 0;
    const message = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
    printJson({ code: 'usage', message, next: 'Add --help to see the usage.' });
    return 2;
  }
  const fault = asFault(error);
  const { code, message } = fault;
  // The keeper of a detached run passes it on to whoever started that.
  if (process.env.RALPH_UNATTENDED) process.send?.({ code, message, next: fault.next }, undefined, {}, () => {});
  const next = (await import('../app/projects.ts')).addressed(fault.next, project);
  printJson({ code, message, next });
  process.stderr.write(printable(`ralph: ${message}\n${next}\n`));
  if (process.env.RALPH_DEBUG) console.error(error);
  return fault.exitCode;
}
