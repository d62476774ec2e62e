import { setTimeout as sleep } from 'node:timers/promises';
import type { NotifyTarget } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import type { RunEvent } from '../../core/events.ts';
import type { RunState } from '../../core/state.ts';
import { maskData } from '../../sys/secrets/mask.ts';
import { addressed, registeredName } from '../projects.ts';
import { deliver, describeTarget } from './deliver.ts';
import { createComposer, type Notification } from './messages.ts';

const FLUSH_MS = 3000;
/** The last message matters most, so the end of a run waits longer for a service that has named a time. */
const LONGEST_FLUSH_MS = 65_000;
/** Time for what was given up on to say so. */
const LAST_WORDS_MS = 200;

export interface Notifier {
  /** `state` is the state after the event. It never waits and never throws. */
  observe(event: RunEvent, state: RunState): void;
  /** Waits a few seconds for what is still on its way, or a minute where a service asks for that, and gives up on the rest. */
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
  const retryTimes: number[] = [];

  function report(problem: string): void {
    try {
      onProblem(problem);
    } catch {
      // The run may have closed its journal, and nothing about a notification is worth a crash.
    }
  }

  async function send(target: NotifyTarget, notification: Notification, controller: AbortController): Promise<void> {
    const onRetryAfter = (ms: number) => void retryTimes.push(Date.now() + ms);
    const failure = await deliver(target, notification, { cwd: root, signal: controller.signal, onRetryAfter });
    pending.delete(controller);
    if (failure) report(`Could not notify ${describeTarget(target)}: ${failure}`);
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
      const start = Date.now();
      const left = () =>
        Math.max(start, ...retryTimes.filter((time) => time < start + LONGEST_FLUSH_MS)) + FLUSH_MS - Date.now();
      while (pending.size > 0 && left() > 0) await within(left(), Promise.all(pending.values()));
      for (const controller of pending.keys()) controller.abort();
      await within(LAST_WORDS_MS, Promise.all(pending.values()));
    },
  };
}
