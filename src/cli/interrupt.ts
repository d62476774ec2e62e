import os from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export const exitCodeOf = (signal: NodeJS.Signals): number => 128 + os.constants.signals[signal];

/** During `work`, a signal that would end the process goes to `handle` instead. */
export async function onSignals<T>(handle: (signal: NodeJS.Signals) => void, work: () => Promise<T>): Promise<T> {
  for (const name of SIGNALS) process.on(name, handle);
  try {
    return await work();
  } finally {
    for (const name of SIGNALS) process.off(name, handle);
  }
}

/** The first signal asks `work` to stop. A second Ctrl+C exits at once, which also kills all that Ralph has started. */
export async function interruptibly(
  work: (signal: AbortSignal) => Promise<number>,
  beforeExit?: () => void,
): Promise<number> {
  const controller = new AbortController();
  function onSignal(name: NodeJS.Signals): void {
    // A closing terminal sends several signals, and none of them is impatience.
    if (controller.signal.aborted && name === 'SIGINT') {
      beforeExit?.();
      process.stderr.write('Stopped at once. The next run clears up.\n');
      process.exit(exitCodeOf(name));
    }
    controller.abort(name);
  }
  const code = await onSignals(onSignal, () => work(controller.signal));
  return controller.signal.aborted && code !== 0 ? exitCodeOf(controller.signal.reason) : code;
}
