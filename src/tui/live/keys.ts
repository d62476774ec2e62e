// What each key does, and the rows at the foot of the screen that say so.
import type { Key } from 'node:readline';
import type { Control } from '../../core/control.ts';
import type { RunState } from '../../core/state.ts';
import { printable } from '../../core/text.ts';
import { flow, hang, type Row, span } from '../rows.ts';
import type { Feed } from './feed.ts';

const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];
const QUESTION_ROWS = 8;
const TYPED_ROWS = 3;

export interface Actions {
  steer(control: Control): void;
  /** Absent where the view is the run's own, and cannot be left without ending it. */
  leave?(): void;
  /** Ctrl+C */
  interrupt(): void;
}

interface Typing {
  question: string;
  text: string;
  resolve(text: string | undefined): void;
}

/** What each key means, in the order in which they are shown. */
type Hints = Record<string, string>;

export class Keys {
  readonly #actions: Actions;
  readonly #feed: Feed;
  /** The last is on screen: a run's question may come while a note is being typed, and then waits for it. */
  readonly #typing: Typing[] = [];
  #isConfirmingStop = false;
  #isPasting = false;

  constructor(actions: Actions, feed: Feed) {
    this.#actions = actions;
    this.#feed = feed;
  }

  ask(question: string): Promise<string | undefined> {
    return new Promise((resolve) => this.#typing.unshift({ question, text: '', resolve }));
  }

  /** Leaves every question unanswered. */
  cancel(): void {
    for (const { resolve } of this.#typing.splice(0)) resolve(undefined);
  }

  press(key: Key, state: RunState | undefined): void {
    const typing = this.#typing.at(-1);
    if (key.sequence === PASTE_START || key.sequence === PASTE_END) this.#isPasting = key.sequence === PASTE_START;
    else if (typing) this.#type(typing, key);
    else if (key.ctrl && key.name === 'c') this.#actions.interrupt();
    else if (this.#isPasting || key.ctrl || (key.meta && key.name !== 'escape')) return;
    else if (this.#isConfirmingStop) this.#confirmStop(key);
    else this.#command(key, state);
  }

  #type(typing: Typing, { name, ctrl, meta, sequence = '' }: Key): void {
    const finish = (text?: string) => this.#typing.pop()?.resolve(text || undefined);
    if (this.#isPasting) typing.text += printable(sequence.replace(/\s/g, ' '));
    else if (name === 'return' || name === 'enter') finish(typing.text.trim());
    else if (name === 'escape' || (ctrl && (name === 'c' || name === 'd'))) finish();
    else if (name === 'backspace') typing.text = typing.text.replace(/.$/u, '');
    else if (ctrl && name === 'u') typing.text = '';
    else if (ctrl && name === 'w') typing.text = typing.text.replace(/\S*\s*$/, '');
    else if (!ctrl && !meta && !sequence.startsWith('\x1b')) typing.text += printable(sequence.replace('\t', ' '));
  }

  #confirmStop({ name }: Key): void {
    this.#isConfirmingStop = false;
    // Not y and n: an n for "no" must never mean "now".
    if (name === 'y') this.#actions.steer({ kind: 'stop' });
    if (name === 'k') this.#actions.steer({ kind: 'stop', now: true });
  }

  #command({ name = '' }: Key, state: RunState | undefined): void {
    const { steer, leave } = this.#actions;
    const note = async () => {
      const text = await this.ask('Your note, for the next agent:');
      if (text) steer({ kind: 'say', text });
    };
    const commands: Record<string, (() => unknown) | undefined> = {
      p: () => steer({ kind: isHeld(state) ? 'continue' : 'pause' }),
      c: () => (isHeld(state) || state?.wait) && steer({ kind: 'continue' }),
      s: () => {
        this.#isConfirmingStop = true;
      },
      n: note,
      q: leave,
      up: () => this.#feed.scroll(-1),
      down: () => this.#feed.scroll(1),
      pageup: () => this.#feed.page(-1),
      pagedown: () => this.#feed.page(1),
      end: () => this.#feed.scroll(Infinity),
      escape: () => this.#feed.scroll(Infinity),
    };
    commands[name]?.();
  }

  rows(state: RunState | undefined, width: number): Row[] {
    const typing = this.#typing.at(-1);
    if (typing) return typingRows(typing, width);
    if (this.#isConfirmingStop) {
      const choices = { y: 'after this iteration', k: 'at once', n: 'no' };
      return [[span('Stop the run? Its work is kept.', 'yellow')], ...hintRows(choices, width)];
    }
    const wayOut: Hints = isInOwnSession() ? { '^B d': 'leave' } : { '^C': 'quit' };
    const hints: Hints = {
      ...(isHeld(state) ? { c: 'continue' } : { p: 'pause', ...(state?.wait && { c: 'try now' }) }),
      s: 'stop',
      n: 'note',
      ...(this.#actions.leave ? { q: 'leave' } : wayOut),
      ...(width >= 60 && { '↑↓': 'scroll' }),
    };
    const scrolled = this.#feed.isScrolled ? [[span('Scrolled back. Esc returns to the end.', 'yellow')]] : [];
    return [...scrolled, ...hintRows(hints, width)];
  }
}

const isHeld = (state: RunState | undefined): boolean => Boolean(state?.pause || state?.stop === 'requested');

/** A detached run, seen through `tmux attach`. */
const isInOwnSession = (): boolean => Boolean(process.env.RALPH_UNATTENDED && process.env.TMUX);

function hintRows(hints: Hints, width: number): Row[] {
  const items = Object.entries(hints).map(([key, meaning]) => [span(key, 'bold'), span(` ${meaning}`, 'dim')]);
  return flow(items, width, [span('  ')]);
}

function typingRows({ question, text }: Typing, width: number): Row[] {
  // The cursor takes part in the wrapping, which would otherwise drop a space typed last.
  const typed = hang([span('> ', 'cyan')], `${text}█`, { width }).slice(-TYPED_ROWS);
  const hints = { Enter: 'send', Esc: 'cancel' };
  return [...hang([], question, { width, style: 'bold' }).slice(-QUESTION_ROWS), ...typed, ...hintRows(hints, width)];
}
