import type { Control, LiveEvent } from '../core/events.ts';
import { createNarrator } from '../core/narrator.ts';

export interface Presenter {
  show(event: LiveEvent): void;
  /** Reads one line. Undefined for an empty one, Ctrl+C or Ctrl+D, and where there is no terminal. */
  ask(question: string): Promise<string | undefined>;
  close(): void;
}

/** Shows a foreground run. */
export function present({ json }: { json: boolean; steer(control: Control): void }): Presenter {
  const narrator = createNarrator();
  return {
    show(event) {
      const lines = json ? [JSON.stringify(event)] : narrator.tell(event).map(({ text }) => text);
      for (const text of lines) process.stdout.write(`${text}\n`);
    },
    ask: async () => undefined,
    close() {},
  };
}
