import { formatTime } from '../../core/duration.ts';
import { Card } from './parts.tsx';
import type { Live } from './stream.ts';

/** Newest first: on a phone the latest line is then in sight without a box that scrolls inside the page. */
export function Activity({ lines, showStory }: { lines: Live['lines']; showStory: boolean }) {
  return (
    <Card title="Activity" name="activity">
      {lines.length === 0 && <p class="muted">What the agents and the gates do will show here.</p>}
      <ol>
        {lines.toReversed().map(({ key, at, story, tone, voice, text }) => (
          <li key={key} class={`${voice} ${tone}`}>
            <time>{formatTime(at)}</time>
            <p>
              {showStory && story && !text.includes(story) && <b>{story} </b>}
              {text}
            </p>
          </li>
        ))}
      </ol>
    </Card>
  );
}
