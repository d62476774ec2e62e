// Notes for the prompts that follow.
import type { Project } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import { clip, listOf, oneLine } from '../../core/text.ts';
import { lettersFor } from '../../store/inbox.ts';
import type { Overview } from '../views/overview.ts';
import { type Steered, send, told } from './send.ts';
import { standingRequests } from './standing.ts';

const quoted = (note: string) => `"${clip(oneLine(note), 200)}"`;

/** After a task or a loop, the next run may well be of something else. */
const planKeyOf = ({ alive, planFile, planKey }: Overview) => (alive || planFile ? planKey : undefined);

export async function addNote(project: Project, view: Overview, text: string): Promise<Steered> {
  if (text.trim() === '') throw usageError('The note is empty.', 'Give its text: ralph say "TEXT"');
  await send(project, { control: { kind: 'say', text }, planKey: planKeyOf(view) });
  return told(view.alive ? 'Noted. Every later prompt of this run carries it.' : 'Noted for the next run.');
}

/** `words` are the whole note, or a part that only one note has. */
export async function removeNote(project: Project, view: Overview, words: string): Promise<Steered> {
  const notes = [...new Set(standingRequests(project, view).notes)];
  const plain = (text: string) => oneLine(text).toLowerCase();
  const partly = notes.filter((note) => plain(words) !== '' && plain(note).includes(plain(words)));
  const wholly = notes.includes(words) ? [words] : partly.filter((note) => plain(note) === plain(words));
  const [text, ...others] = wholly.length > 0 ? wholly : partly;
  if (text === undefined) {
    const next = notes.length > 0 ? `The notes are: ${listOf(notes.map(quoted), 20)}` : 'There are no notes.';
    throw usageError(`No note has the words ${quoted(words)}.`, next);
  }
  if (others.length > 0)
    throw usageError(
      `Several notes have those words: ${listOf(partly.map(quoted))}.`,
      'Give more of the one to remove.',
    );
  for (const { control, discard } of lettersFor(project.stateDir, view.planKey))
    if (control.kind === 'say' && control.text === text) discard();
  // A run may have taken it already.
  if (view.alive || standingRequests(project, view).notes.includes(text))
    await send(project, { control: { kind: 'unsay', text }, planKey: view.planKey });
  return told(`Removed the note ${quoted(text)}.`);
}
