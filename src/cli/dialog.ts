// The terminal's side of the commands that ask questions. It works line by line, which suits a phone and a pipe alike.

import { once } from 'node:events';
import readline from 'node:readline';
import type { Dialog } from '../app/planning/dialog.ts';
import { addressed } from '../app/projects.ts';
import type { Project } from '../config/project.ts';
import { formatDuration, SECOND } from '../core/duration.ts';
import { checkSize, INPUT_LIMITS } from '../core/limits.ts';
import { line } from '../core/line.ts';
import { oneLine } from '../core/text.ts';
import { hasColour, printLines } from '../tui/output.ts';
import { cut, render, span } from '../tui/rows.ts';
import { type Handler, printJson } from './context.ts';
import { exitCodeOf, onSignals } from './interrupt.ts';

const CLEAR_LINE = '\r\x1b[2K';

interface Conversation<Flags> {
  args: string[];
  flags: Flags;
  project: Project;
  /** `suggest` says what to run next, in a form that works from where the user is. */
  dialog: Dialog & { suggest(lead: string, ...commands: string[]): void };
}

/**
 * A command that talks with the user. `work` returns what --json prints, or nothing where the user declined.
 * A signal ends it tidily, with exit code 128 + n.
 */
export function withDialog<Flags>(
  work: (conversation: Conversation<Flags>) => Promise<object | undefined>,
): Handler<Flags & { yes?: boolean }> {
  return async ({ args, flags, json, project: open, projectName }) => {
    const project = await open();
    const controller = new AbortController();
    const stop = (signal: NodeJS.Signals) => controller.abort(signal);
    // With --json, stdout is for the result alone.
    const output = json ? process.stderr : process.stdout;
    const dialog = createDialog({ yes: flags.yes === true, output, signal: controller.signal, stop });
    const suggest = (lead: string, ...commands: string[]) => {
      dialog.say('title', lead);
      for (const command of commands) dialog.say('command', addressed(command, projectName));
    };
    try {
      const result = await onSignals(stop, () => work({ args, flags, project, dialog: { ...dialog, suggest } }));
      if (!result) dialog.say('info', dialog.hasChanged() ? 'No other file was changed.' : 'No file was changed.');
      else if (json) printJson(result);
      return result ? 0 : 1;
    } catch (error) {
      if (!controller.signal.aborted) throw error;
      dialog.say('warning', 'Stopped.');
      return exitCodeOf(controller.signal.reason);
    }
  };
}

interface Terminal {
  yes: boolean;
  output: NodeJS.WriteStream;
  signal: AbortSignal;
  stop(signal: NodeJS.Signals): void;
}

function createDialog(terminal: Terminal): Dialog & { hasChanged(): boolean } {
  const { yes, output, signal } = terminal;
  const attended = !yes && process.stdin.isTTY === true;
  let [hasSpoken, hasChanged] = [false, false];
  const piped: string[] = [];
  const say: Dialog['say'] = (tone, text) => {
    if (tone === 'title' && hasSpoken) output.write('\n');
    printLines([line(tone, text)], output);
    hasSpoken = true;
  };
  return {
    signal,
    attended,
    say,
    hasChanged: () => hasChanged,
    noteChange(text) {
      hasChanged = true;
      say('good', text);
    },
    async ask(question, { isOneOfMany = false } = {}) {
      if (yes) return '';
      say('title', question);
      if (!isOneOfMany || attended) return readAnswer(terminal);
      if (piped.length === 0) piped.push(...(await readLines(terminal)));
      return piped.shift()?.trim() ?? '';
    },
    async confirm(question, { suggested = true, unasked = false } = {}) {
      signal.throwIfAborted();
      if (!attended) {
        if (!yes && !unasked) say('quiet', `${question} Not without a terminal or --yes.`);
        return yes ? suggested : unasked;
      }
      say('title', `${question} ${suggested ? '[Y/n]' : '[y/N]'}`);
      for (;;) {
        const answer = (await readAnswer(terminal)).toLowerCase();
        if (/^(y|yes|n|no|)$/.test(answer)) return answer === '' ? suggested : answer.startsWith('y');
        say('info', 'Answer y or n.');
      }
    },
    async during(label, work) {
      signal.throwIfAborted();
      const status = output.isTTY && process.env.TERM !== 'dumb' ? statusLine(label, output) : undefined;
      if (!status) say('quiet', `${label}…`);
      const result = await work((activity) => {
        if (activity.kind === 'tool') status?.show(`${activity.name} ${activity.target}`);
        if (activity.kind === 'retry') status?.show(activity.text);
      }).finally(status?.clear);
      signal.throwIfAborted();
      return result;
    },
  };
}

/** One line, or all the lines of a paste or a pipe. */
async function readLines({ output, signal, stop }: Terminal): Promise<string[]> {
  const { stdin } = process;
  signal.throwIfAborted();
  if (stdin.readableEnded) return [];
  const input = readline.createInterface({ input: stdin, output: stdin.isTTY ? output : undefined, signal });
  const lines: string[] = [];
  input.on('line', (text) => lines.push(text) === 1 && setImmediate(() => input.close()));
  input.on('SIGINT', () => stop('SIGINT')).prompt();
  // A pipe may never send a line break.
  let size = 0;
  const count = (chunk: Buffer) => {
    size += chunk.length;
    if (size > INPUT_LIMITS.text.bytes) input.close();
  };
  stdin.on('data', count);
  await once(input, 'close');
  stdin.off('data', count);
  checkSize('text', 'The answer', size);
  if (stdin.isTTY && lines.length === 0) {
    output.write('\n');
    // Ctrl+D is a way out, not a yes.
    stop('SIGINT');
  }
  signal.throwIfAborted();
  return lines;
}

const readAnswer = async (terminal: Terminal) => (await readLines(terminal)).join(' ').trim();

/** A line that says what is going on and for how long, and leaves no trace. */
function statusLine(label: string, output: NodeJS.WriteStream): { show(detail: string): void; clear(): void } {
  const started = Date.now();
  let latest = '';
  const draw = () => {
    const elapsed = formatDuration(Math.round((Date.now() - started) / SECOND) * SECOND);
    const row = [span(`${label}… `), span(`${elapsed} ${latest}`, 'dim')];
    output.write(CLEAR_LINE + render(cut(row, (output.columns || 80) - 1), hasColour()));
  };
  const timer = setInterval(draw, SECOND);
  draw();
  return {
    show(detail) {
      latest = oneLine(detail);
    },
    clear() {
      clearInterval(timer);
      output.write(CLEAR_LINE);
    },
  };
}
