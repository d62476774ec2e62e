import { RalphError } from './errors.ts';

const MOST_TRIES = 100;

/** Someone has saved a file between Ralph's reading and writing it. Their version is still there. */
export class ChangedMeanwhile extends RalphError {
  constructor(file: string) {
    super('locked', `${file} changed while Ralph was about to write it, and stays as it is.`, { next: 'Try again.' });
  }
}

/** Repeats `readAndWrite` for as long as someone else comes between the two. */
export async function untilWritten<T>(readAndWrite: () => T | Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await readAndWrite();
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile) || tries === MOST_TRIES) throw error;
    }
  }
}
