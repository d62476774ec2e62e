// Before a run ends with blocked stories, whoever is at the terminal may answer them.
import { MINUTE } from '../../core/duration.ts';
import { restingState } from '../../core/state.ts';
import type { Host } from '../../loop/host.ts';

/** Nobody may be there, and a run that waits holds the checkout and has not notified anyone of its end. */
const PATIENCE_MS = 10 * MINUTE;

/** Resolves to undefined for no answer, and once `signal` withdraws the question. */
export type Ask = (question: string, signal: AbortSignal) => Promise<string | undefined>;

/** True where there is an answer, or a request from elsewhere, which may be one. */
export async function consult(host: Host, ask: Ask, hasLetters: () => boolean): Promise<boolean> {
  const patience = host.now() + PATIENCE_MS;
  const isOver = () => host.interruption() !== undefined || hasLetters() || host.now() >= patience;
  let hasAnswer = false;
  for (const { id, title, blocked } of host.state.stories.filter((story) => restingState(story) === 'blocked')) {
    if (isOver()) break;
    const question = `${id} (${title}) is blocked: ${blocked}\nAnswer to try it again, or press Enter to leave it.`;
    host.emit({ type: 'wait-started', until: patience, reason: `${id} needs an answer`, isForUser: true });
    const withdrawal = new AbortController();
    let isOpen = true;
    const answer = ask(question, withdrawal.signal).finally(() => {
      isOpen = false;
      host.wake();
    });
    while (isOpen && !isOver()) await host.sleep();
    withdrawal.abort();
    const note = await answer;
    if (note) host.emit({ type: 'control-received', control: { kind: 'retry', story: id, note } });
    hasAnswer ||= Boolean(note);
  }
  return hasAnswer || (hasLetters() && !host.interruption());
}
