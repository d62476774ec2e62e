import { formatTime } from '../../core/duration.ts';
import { serverTime } from './clock.ts';
import { Card, Told } from './parts.tsx';
import type { Live } from './stream.ts';

/** Newest first: on a phone the latest line is then in sight without a box that scrolls inside the page. */
export function Activity({ entries, showStory }: { entries: Live['entries']; showStory: boolean }) {
  return (
    <Card title="Activity" name="activity">
      {entries.length === 0 && <p class="muted">What the agents and the gates do will show here.</p>}
      <ol>
        {entries.toReversed().map(({ key, at, story, lines }) => (
          <li key={key}>
            <time>{formatTime(at, serverTime())}</time>
            <div class="what">
              {lines.map((line, index) => (
                <Told key={index} {...line} />
              ))}
            </div>
            {showStory && story && <b class="whose clock">{story}</b>}
          </li>
        ))}
      </ol>
    </Card>
  );
}
