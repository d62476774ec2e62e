import { setTimeout as sleep } from 'node:timers/promises';
import type { NotifyTarget } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import type { RunEvent } from '../../core/events.ts';
import type { RunState } from '../../core/state.ts';
import { maskData } from '../../sys/secrets/mask.ts';
import { addressed, registeredName } from '../projects.ts';
import { deliver, describeTarget } from './deliver.ts';
import { createComposer, type Notification } from './messages.ts';

const DELIVERY_MS = 15_000;
const FLUSH_MS = 3000;
/** Time for what was given up on to say so. */
const LAST_WORDS_MS = 200;

export interface Notifier {
  /** `state` is the state after the event. It never waits and never throws. */
  observe(event: RunEvent, state: RunState): void;
  /** Waits a few seconds at most for what is still on its way, and gives up on the rest. */
  flush(): Promise<void>;
}

/** Whoever asked to hear of the finish hears of every ending. */
const wants = ({ on }: NotifyTarget, { event, exitCode }: Notification): boolean =>
  !on || on.includes(event) || (exitCode !== undefined && on.includes('finish'));

const within = (ms: number, work: Promise<unknown>) => Promise.race([work, sleep(ms, undefined, { ref: false })]);

/** `root` is the project's: commands run there, and answers carry its `-p`. */
export function createNotifier(
  targets: readonly NotifyTarget[],
  onProblem: (text: string) => void,
  root: string = process.cwd(),
): Notifier {
  const compose = createComposer((advice) => addressed(advice, registeredName(root)));
  const pending = new Map<AbortController, Promise<void>>();

  function report(problem: string): void {
    try {
      onProblem(problem);
    } catch {
      // The run may have closed its journal, and nothing about a notification is worth a crash.
    }
  }

  async function send(target: NotifyTarget, notification: Notification, controller: AbortController): Promise<void> {
    const timer = setTimeout(() => controller.abort(), DELIVERY_MS);
    const failure = await deliver(target, notification, { cwd: root, signal: controller.signal });
    clearTimeout(timer);
    pending.delete(controller);
    if (failure) report(`Could not notify ${describeTarget(target)}: ${failure}. Check \`notify\` in your config.`);
  }

  return {
    observe(event, state) {
      try {
        const notification = targets.length > 0 && maskData(compose(event, state), true);
        if (!notification) return;
        for (const target of targets.filter((one) => wants(one, notification))) {
          const controller = new AbortController();
          pending.set(controller, send(target, notification, controller));
        }
      } catch (error) {
        queueMicrotask(() => report(`Could not notify: ${messageOf(error)}`));
      }
    },
    async flush() {
      await within(FLUSH_MS, Promise.all(pending.values()));
      for (const controller of pending.keys()) controller.abort();
      await within(LAST_WORDS_MS, Promise.all(pending.values()));
    },
  };
}
