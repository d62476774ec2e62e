import { useEffect, useRef, useState } from 'preact/hooks';
import type { Fault, Request } from '../api.ts';
import type { Choice, Form } from './action.ts';
import { useSettled } from './clock.ts';
import { Patch } from './diff.tsx';
import { Freshness } from './freshness.tsx';
import { Problem, Sheet } from './parts.tsx';
import { useResource } from './resource.ts';
import { apiUrl, faultOf } from './server.ts';

interface Props {
  project: string;
  form: Form;
  submit(request: Request): Promise<void>;
  /** For a request that fails once its form has been closed. */
  onLateFault(error: unknown): void;
  onClose(): void;
}

export function FormSheet({ project, form, submit, onLateFault, onClose }: Props) {
  const element = useRef<HTMLFormElement>(null);
  const [sending, setSending] = useState<Choice>();
  const [fault, setFault] = useState<Fault>();
  const [isEditSeen, setEditSeen] = useState(false);
  // A fault moves the choices.
  const isSettled = useSettled(`${fault?.message} ${isEditSeen}`);
  const isWaiting = sending !== undefined || (form.edit !== undefined && !isEditSeen);
  // The dialog gives the focus back to the button that opened it.
  const close = () => element.current?.closest('dialog')?.close();

  async function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    const typed = [...new FormData(event.target as HTMLFormElement)];
    const values = Object.fromEntries(typed.map(([name, value]) => [name, String(value).trim() || undefined]));
    const choice = form.choices[Number(event.submitter?.dataset.choice ?? 0)];
    if (!choice || !isSettled || isWaiting) return;
    setSending(choice);
    await submit(choice.request(values)).then(close, (error) =>
      element.current ? setFault(faultOf(error)) : onLateFault(error),
    );
    setSending(undefined);
  }

  return (
    <Sheet title={form.title} onClose={onClose}>
      <form ref={element} onSubmit={onSubmit}>
        {form.quote && <p class="quote subject">{form.quote}</p>}
        <p class="muted">{form.help}</p>
        {!!form.flags?.length && (
          <p>
            The last run had: <code class="command">{form.flags.join('\n')}</code>
          </p>
        )}
        {form.edit && <KeptEdit project={project} edit={form.edit} onSeen={setEditSeen} />}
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
        {form.choices.map((choice, index) => (
          <button
            key={choice.label}
            type="submit"
            class={choice.danger ? 'button danger' : index === 0 ? 'button primary' : 'button'}
            data-choice={index}
            aria-disabled={!isSettled || isWaiting}
            aria-busy={choice === sending}
          >
            {choice === sending ? 'Sending…' : choice.label}
          </button>
        ))}
        {/* Last, so that it is what lies under a thumb that has just pressed the bar. */}
        <button type="button" class="button" aria-disabled={!isSettled} onClick={() => isSettled && close()}>
          {sending || fault ? 'Back' : 'Cancel'}
        </button>
      </form>
    </Sheet>
  );
}

function KeptEdit({ project, edit, onSeen }: { project: string; edit: string; onSeen(isSeen: boolean): void }) {
  const resource = useResource<{ patch: string }>(apiUrl('edit', { project, edit }));
  const patch = resource.data?.patch;
  useEffect(() => onSeen(patch !== undefined), [patch]);
  if (patch === undefined) return <Freshness of={resource} />;
  return patch ? <Patch text={patch} gaps={[]} /> : <p>The plan has these changes already.</p>;
}
