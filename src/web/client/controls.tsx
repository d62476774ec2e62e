import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Reply, Request } from '../api.ts';
import type { Action, Form } from './action.ts';
import { useSettled } from './clock.ts';
import { FormSheet } from './form.tsx';
import { Icon } from './icons.tsx';
import { Prose } from './parts.tsx';
import { faultOf, newRequestId, send } from './server.ts';

const TOAST_MS = 6000;

/** `closed` counts the forms that have gone, since each uncovers buttons. */
const Act = createContext({ act: async (_: Action) => {}, closed: 0 });

interface Props {
  project: string;
  onStarted(): void;
  children: ComponentChildren;
}

/** Carries out the actions of the buttons inside it. A form outlives its button, which a live update may remove. */
export function Controls({ project, onStarted, children }: Props) {
  const [{ form, closed }, setSheet] = useState<{ form?: Form; closed: number }>({ closed: 0 });
  const [toast, setToast] = useState<Reply & { isFault?: boolean }>();
  useEffect(() => {
    // Whoever has looked away must still learn that a request failed.
    if (!toast || toast.isFault) return;
    const timer = setTimeout(() => setToast(undefined), TOAST_MS * (1 + toast.warnings.length));
    return () => clearTimeout(timer);
  }, [toast]);

  /** Sent again, it goes under the same id, and Ralph carries it out once. */
  const unanswered = useRef<{ asked: string; requestId: string; adds: boolean } | undefined>(undefined);
  async function submit(request: Request) {
    const asked = JSON.stringify(request);
    if (unanswered.current?.asked !== asked)
      unanswered.current = { asked, requestId: newRequestId(), adds: ['say', 'add'].includes(request.kind) };
    const { requestId } = unanswered.current;
    setToast(undefined);
    setToast(await send(project, { ...request, requestId }));
    if (unanswered.current?.requestId === requestId) unanswered.current = undefined;
    if (request.kind === 'start') onStarted();
  }
  function tell(error: unknown) {
    const { message, next } = faultOf(error);
    setToast({ message, warnings: [next], isFault: true });
  }
  async function act(action: Action) {
    // A new press answers what the page shows now, so an old reply will not do. Only text would be stored twice.
    if (!unanswered.current?.adds) unanswered.current = undefined;
    if ('choices' in action) setSheet({ form: action, closed });
    else await submit(action.request).catch(tell);
  }
  const close = () => setSheet((last) => ({ closed: last.closed + 1 }));

  return (
    <Act.Provider value={{ act, closed }}>
      {children}
      {form && <FormSheet project={project} form={form} submit={submit} onLateFault={tell} onClose={close} />}
      <div class={toast?.isFault ? 'toast fault' : 'toast'} role="status">
        {toast && (
          <div>
            {[toast.message, ...toast.warnings].map((text) => (
              <p key={text}>
                <Prose text={text} />
              </p>
            ))}
          </div>
        )}
        {toast?.isFault && (
          <button type="button" class="round" aria-label="Dismiss" onClick={() => setToast(undefined)}>
            <Icon name="close" />
          </button>
        )}
      </div>
    </Act.Provider>
  );
}

export function ActionButton({ action, small }: { action: Action; small?: boolean }) {
  const { act, closed } = useContext(Act);
  const [busy, setBusy] = useState<string>();
  const isBusy = busy === action.label;
  const isSettled = useSettled(`${action.label} ${closed}`);
  // One that opens a form does nothing by itself.
  const isReady = 'choices' in action || (isSettled && !isBusy);
  async function press() {
    if (!isReady) return;
    setBusy(action.label);
    await act(action);
    setBusy(undefined);
  }
  return (
    <button
      type="button"
      class={`button ${small ? 'small' : action.primary ? 'primary' : ''}`}
      aria-disabled={!isReady}
      aria-busy={isBusy}
      onClick={press}
    >
      {isBusy ? <span class="mark running" /> : <Icon name={action.icon} />}
      {action.label}
    </button>
  );
}

/** Keyed by place, so that the keyboard's focus stays where Pause turns into Continue. */
export const Actions = ({ actions, name, small }: { actions: Action[]; name: string; small?: boolean }) =>
  actions.length === 0 ? null : (
    <div class={name}>
      {actions.map((action, index) => (
        <ActionButton key={index} action={action} small={small} />
      ))}
    </div>
  );
