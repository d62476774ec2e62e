import os from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first signal asks `work` to stop. A second Ctrl+C exits at once, which also kills all that Ralph has started. */
export async function interruptibly(
  work: (signal: AbortSignal) => Promise<number>,
  beforeExit?: () => void,
): Promise<number> {
  const controller = new AbortController();
  function onSignal(name: (typeof SIGNALS)[number]): void {
    // A closing terminal sends several signals, and none of them is impatience.
    if (controller.signal.aborted && name === 'SIGINT') {
      beforeExit?.();
      process.stderr.write('Stopped at once. The next run clears up.\n');
      process.exit(128 + os.constants.signals[name]);
    }
    controller.abort(name);
  }
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    const code = await work(controller.signal);
    const name: NodeJS.Signals | undefined = controller.signal.reason;
    return name && code !== 0 ? 128 + os.constants.signals[name] : code;
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}
