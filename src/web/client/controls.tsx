import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Fault, Reply, Request } from '../api.ts';
import type { Action, Form } from './actions.ts';
import { Icon } from './icons.tsx';
import { Problem, Prose, Sheet } from './parts.tsx';
import { faultOf, send } from './server.ts';

const TOAST_MS = 5000;

const Act = createContext<(action: Action) => void>(() => {});

/** Carries out the actions of the buttons inside it. A form outlives its button, which a live update may remove. */
export function Controls({ project, children }: { project: string; children: ComponentChildren }) {
  const [form, setForm] = useState<Form>();
  const [toast, setToast] = useState<Reply>();
  useEffect(() => {
    const timer = setTimeout(() => setToast(undefined), TOAST_MS * (1 + (toast?.warnings.length ?? 0)));
    return () => clearTimeout(timer);
  }, [toast]);

  const submit = async (request: Request) => {
    setToast(await send(project, request));
    setForm(undefined);
  };
  const act = (action: Action) => {
    if ('choices' in action) return setForm(action);
    submit(action.request).catch((error) => {
      const { message, next } = faultOf(error);
      setToast({ message, warnings: [next] });
    });
  };
  return (
    <Act.Provider value={act}>
      {children}
      {form && <FormSheet form={form} submit={submit} onClose={() => setForm(undefined)} />}
      <div class="toast" role="status">
        {[toast?.message ?? [], toast?.warnings ?? []].flat().map((text) => (
          <p key={text}>
            <Prose text={text} />
          </p>
        ))}
      </div>
    </Act.Provider>
  );
}

function FormSheet(props: { form: Form; submit(request: Request): Promise<void>; onClose(): void }) {
  const { form, submit, onClose } = props;
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState<Fault>();

  async function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    const typed = [...new FormData(event.target as HTMLFormElement)];
    const values = Object.fromEntries(typed.map(([name, value]) => [name, String(value).trim() || undefined]));
    const choice = form.choices[Number(event.submitter?.dataset.choice ?? 0)];
    if (!choice) return;
    setBusy(true);
    await submit(choice.request(values)).catch((error) => setFault(faultOf(error)));
    setBusy(false);
  }

  return (
    <Sheet title={form.title} onClose={onClose}>
      <form onSubmit={onSubmit} aria-busy={busy}>
        <p class="muted">{form.help}</p>
        {form.fields?.map(({ name, label, rows, optional }, index) => {
          const field = { id: `field-${name}`, name, required: !optional, autofocus: index === 0 };
          return (
            <label key={name} for={field.id}>
              <span>
                {label} {optional && <small>optional</small>}
              </span>
              {rows ? <textarea {...field} rows={rows} /> : <input {...field} autocomplete="off" />}
            </label>
          );
        })}
        {fault && <Problem fault={fault} />}
        {form.choices.map(({ label, danger }, index) => (
          <button
            key={label}
            type="submit"
            class={danger ? 'button danger' : index === 0 ? 'button primary' : 'button'}
            data-choice={index}
            disabled={busy}
          >
            {label}
          </button>
        ))}
      </form>
    </Sheet>
  );
}

export function ActionButton({ action, small }: { action: Action; small?: boolean }) {
  const act = useContext(Act);
  return (
    <button
      type="button"
      class={`button ${small ? 'small' : action.primary ? 'primary' : ''}`}
      onClick={() => act(action)}
    >
      <Icon name={action.icon} />
      {action.label}
    </button>
  );
}

/** Under the thumb on a phone, and beside the title on a desk. */
export const ActionBar = ({ actions }: { actions: Action[] }) => (
  <div class="action-bar">
    {actions.map((action) => (
      <ActionButton key={action.label} action={action} />
    ))}
  </div>
);
