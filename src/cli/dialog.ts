// The terminal's side of the commands that ask questions. It works line by line, which suits a phone and a pipe alike.
import { once } from 'node:events';
import { constants } from 'node:os';
import readline from 'node:readline';
import type { Dialog } from '../app/planning/dialog.ts';
import { addressed } from '../app/projects.ts';
import { formatDuration, SECOND } from '../core/duration.ts';
import { type Line, line } from '../core/line.ts';
import { oneLine } from '../core/text.ts';
import { lineRows } from '../tui/lines.ts';
import { hasColour, outputWidth } from '../tui/output.ts';
import { cut, render, span } from '../tui/rows.ts';
import type { Invocation } from './context.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const CLEAR_LINE = '\r\x1b[2K';

type Stop = (signal: (typeof SIGNALS)[number]) => void;

export function printLines(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  const rows = lines.flatMap((each) => lineRows(each, outputWidth()));
  stream.write(rows.map((row) => `${render(row, hasColour())}\n`).join(''));
}

/** Says what to run next, in a form that works from where the user is. */
export function suggest(dialog: Dialog, { projectName }: Invocation, lead: string, ...commands: string[]): void {
  dialog.say('title', lead);
  for (const command of commands) dialog.say('command', addressed(command, projectName));
}

/** Runs `work` with a dialog. A signal ends it tidily, with exit code 128 + n. */
export async function withDialog(
  { flags, json }: Invocation<{ yes?: boolean }>,
  work: (dialog: Dialog) => Promise<number>,
): Promise<number> {
  const controller = new AbortController();
  const stop: Stop = (signal) => controller.abort(signal);
  for (const signal of SIGNALS) process.on(signal, stop);
  // With --json, stdout is for the result alone.
  const output = json ? process.stderr : process.stdout;
  try {
    return await work(createDialog({ yes: flags.yes === true, output, signal: controller.signal, stop }));
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    printLines([line('warning', 'Stopped.')], output);
    return 128 + constants.signals[controller.signal.reason as Parameters<Stop>[0]];
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

interface Terminal {
  yes: boolean;
  output: NodeJS.WriteStream;
  signal: AbortSignal;
  stop: Stop;
}

function createDialog(terminal: Terminal): Dialog {
  const { yes, output, signal } = terminal;
  const attended = !yes && process.stdin.isTTY === true;
  let hasSpoken = false;
  const say: Dialog['say'] = (tone, text) => {
    if (tone === 'title' && hasSpoken) output.write('\n');
    printLines([line(tone, text)], output);
    hasSpoken = true;
  };
  return {
    signal,
    attended,
    say,
    async ask(question) {
      if (yes) return '';
      say('title', question);
      return readAnswer(terminal);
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
async function readAnswer({ output, signal, stop }: Terminal): Promise<string> {
  const { stdin } = process;
  signal.throwIfAborted();
  if (stdin.readableEnded) return '';
  const input = readline.createInterface({ input: stdin, output: stdin.isTTY ? output : undefined, signal });
  const lines: string[] = [];
  input.on('line', (text) => lines.push(text) === 1 && setImmediate(() => input.close()));
  input.on('SIGINT', () => stop('SIGINT')).prompt();
  await once(input, 'close');
  if (stdin.isTTY && lines.length === 0) {
    output.write('\n');
    // Ctrl+D is a way out, not a yes.
    stop('SIGINT');
  }
  signal.throwIfAborted();
  return lines.join(' ').trim();
}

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
