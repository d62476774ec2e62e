import { useState } from 'preact/hooks';
import type { Status } from '../../core/views.ts';
import type { View } from '../api.ts';
import { reasonAlone } from '../words.ts';
import { ActionButton } from './controls.tsx';
import { Icon } from './icons.tsx';
import { Card, Mark } from './parts.tsx';
import { href, type Route } from './route.ts';
import { addStory, removeNote } from './run-actions.ts';

const PAGE = 100;

export function StoryList({ route, status, view }: { route: Route; status: Status; view: View }) {
  const notes = [...new Set(view.notes)];
  const placeOf = (id: string) => view.agents.find(({ story }) => story === id)?.queue?.text;
  const [shown, setShown] = useState(PAGE);
  const [showDone, setShowDone] = useState(false);
  // In a long plan, what is finished would push the rest out of sight.
  const foldsDone = !showDone && status.total > 20 && status.done > 0 && status.done < status.total;
  const stories = status.stories.filter(({ state }) => !foldsDone || state !== 'done');
  return (
    <div class="stack plan">
      <Card title="Stories" aside={status.plan && <ActionButton action={addStory} small />}>
        {stories.length === 0 && <p class="muted">There are no stories yet.</p>}
        {foldsDone && (
          <button type="button" class="button small" onClick={() => setShowDone(true)}>
            Show {status.done} done
          </button>
        )}
        <ul class="rows">
          {stories.slice(0, shown).map(({ id, title, state, reason, commit, worker }) => (
            <li key={id}>
              <a href={href({ ...route, story: id })} class={state}>
                <Mark state={state} />
                <span class="what">
                  <span class="title clamp">{title}</span>
                  <small class="clamp">
                    {[id, commit?.slice(0, 7), worker, reason && reasonAlone(reason), placeOf(id)]
                      .filter(Boolean)
                      .join(' · ')}
                  </small>
                </span>
                <Icon name="forward" />
              </a>
            </li>
          ))}
        </ul>
        {stories.length > shown && (
          <button type="button" class="button small" onClick={() => setShown(shown + PAGE)}>
            Show more ({stories.length - shown} left)
          </button>
        )}
      </Card>
      {notes.length > 0 && (
        <Card title="Your notes">
          {notes.map((text) => (
            <div key={text} class="spread note">
              <p class="quote what">{text}</p>
              <ActionButton action={removeNote(text)} small />
            </div>
          ))}
        </Card>
      )}
    </div>
  );
}
