// Small pieces that every screen uses.
import type { ComponentChildren } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { formatElapsed } from '../../core/duration.ts';
import type { Line } from '../../core/line.ts';
import type { StoryState } from '../../core/state.ts';
import type { Fault, Phase } from '../api.ts';
import { isRalphs } from '../words.ts';
import { StoppedAt, useNow, useSettled } from './clock.ts';
import { Icon, type IconName } from './icons.tsx';

export const Since = ({ at }: { at: number }) => <>{formatElapsed(useNow() - at)}</>;

/** Ralph's messages put commands in backticks. */
export const Prose = ({ text }: { text: string }) => (
  <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
);

export const Told = ({ tone, text }: Line) => (
  <p class={`told told-${tone}`}>{isRalphs({ tone, text }) ? <Prose text={text} /> : text}</p>
);

export const Pill = ({ tone, children }: { tone: string; children: ComponentChildren }) => (
  <span class={`pill ${tone}`}>{children}</span>
);

/** Out of reach, it says only what was. */
export function PhasePill({ phase: { tone, word } }: { phase: Phase }) {
  const isOld = useContext(StoppedAt) !== undefined;
  return <Pill tone={`phase ${isOld ? 'quiet' : tone}`}>{isOld ? `Last seen: ${word.toLowerCase()}` : word}</Pill>;
}

const MARKS: Partial<Record<StoryState, IconName>> = { done: 'check', blocked: 'alert', skipped: 'dash' };

export function Mark({ state, label = state }: { state: StoryState; label?: string }) {
  const icon = MARKS[state];
  return (
    <span class={`mark ${state}`} role="img" aria-label={label}>
      {icon && <Icon name={icon} />}
    </span>
  );
}

export function Card(props: { title: string; name?: string; aside?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class={`card ${props.name ?? ''}`} aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

export const Problem = ({ fault }: { fault: Fault }) => (
  <div class="callout bad" role="alert">
    <p>
      <Prose text={fault.message} />
    </p>
    <p class="muted">
      <Prose text={fault.next} />
    </p>
  </div>
);

/** A command's output, scrolled to its end, where tools put their verdict. */
export function Output({ text }: { text: string }) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => void box.current?.scrollTo(0, box.current.scrollHeight), [text]);
  return (
    <pre class="output" ref={box}>
      {text.trimEnd()}
    </pre>
  );
}

/** A modal dialog, which on a phone rises from the bottom. */
export function Sheet({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const isSettled = useSettled();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  function onPointerDown({ target, currentTarget }: PointerEvent & { currentTarget: HTMLDialogElement }) {
    // A slip of the thumb must not throw away what has been typed, nor a double tap close what it opened.
    const fields = [...currentTarget.querySelectorAll<HTMLInputElement>('input, textarea')];
    if (isSettled && target === currentTarget && fields.every(({ value }) => value === '')) currentTarget.close();
  }
  return (
    <dialog class="sheet" ref={dialog} onClose={onClose} onPointerDown={onPointerDown} aria-label={title}>
      <div>
        <header>
          <h2>{title}</h2>
          <button type="button" class="round" aria-label="Close" onClick={() => dialog.current?.close()}>
            <Icon name="close" />
          </button>
        </header>
        {children}
      </div>
    </dialog>
  );
}
