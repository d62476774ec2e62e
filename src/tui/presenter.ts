import readline from 'node:readline';
import type { Control } from '../core/control.ts';
import type { LiveEvent } from '../core/events.ts';
import { line } from '../core/line.ts';
import { printable } from '../core/text.ts';
import { entryRows } from './entries.ts';
import { hasKeyboard, hasScreen } from './live/screen.ts';
import { type LiveView, openLiveView } from './live/view.ts';
import { outputWidth, print } from './output.ts';
import { createPrinter } from './printer.ts';
import { BLANK, span } from './rows.ts';

export interface Presenter {
  show(event: LiveEvent): void;
  /** Reads one line. Undefined for an empty one, Ctrl+C or Ctrl+D. Absent where nobody can answer. */
  ask?(question: string, signal?: AbortSignal): Promise<string | undefined>;
  close(): void;
}

/** Shows a foreground run. */
export function createPresenter({ json, steer }: { json: boolean; steer(control: Control): void }): Presenter {
  const presenter = !json && hasScreen() ? onScreen(steer) : inLines(json);
  // A detached run has a terminal too, but nobody at it.
  return json || process.env.RALPH_UNATTENDED || !hasKeyboard() ? { ...presenter, ask: undefined } : presenter;
}

function onScreen(steer: (control: Control) => void): Presenter {
  // Opened by the first event, so that a run that cannot start leaves the terminal alone.
  let view: LiveView | undefined;

  /** The terminal sends no signal of its own while the view has its keys. */
  function interrupt(): void {
    view?.remark(line('warning', 'Stopping. Ctrl+C again does not wait.'));
    process.kill(process.pid, 'SIGINT');
  }

  /** The screen is gone with the view, so what it showed goes to the terminal's own history. */
  function close(): void {
    if (!view) return;
    const { entries, isCut } = view.model;
    view.close();
    view = undefined;
    const rows = entries.flatMap((entry) => entryRows(entry, outputWidth()));
    if (isCut) print([[span('The earlier part is in: ralph logs', 'dim')]]);
    print(rows[0] === BLANK ? rows.slice(1) : rows);
  }

  return {
    show(event) {
      view ??= openLiveView({ steer, interrupt });
      view.show(event);
      if (event.type === 'run-ended') close();
    },
    ask: async (question, signal) => (view ? view.ask(question, signal) : askPlainly(question, signal)),
    close,
  };
}

function inLines(json: boolean): Presenter {
  const printer = createPrinter({ json });
  const closed = new AbortController();
  return {
    show: printer.show,
    ask: (question, signal) => askPlainly(question, signal ? AbortSignal.any([signal, closed.signal]) : closed.signal),
    close() {
      closed.abort();
      printer.flush();
    },
  };
}

async function askPlainly(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const reader = readline.createInterface({ input: process.stdin, output: process.stdout, signal });
  const answer = await new Promise<string>((resolve) => {
    reader.once('close', () => resolve(''));
    reader.question(`${printable(question).trim()}\n> `, resolve);
  });
  reader.close();
  return answer.trim() || undefined;
}
