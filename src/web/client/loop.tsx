import { useState } from 'preact/hooks';
import { capital } from '../../core/text.ts';
import { STAGES, type Stage, type StageOutput, type View } from '../api.ts';
import { Freshness } from './freshness.tsx';
import { Card, Output, Sheet, Since, Told } from './parts.tsx';
import { useResource } from './resource.ts';
import { href } from './route.ts';
import { apiUrl } from './server.ts';
import { DOING, PURPOSE, STAGE_OF } from './stages.ts';

const [WIDTH, HEIGHT] = [340, 186];
/** Left, top, width and height, in the drawing's units. */
const BOXES: Record<Stage, [number, number, number, number]> = {
  pick: [0, 0, 92, 46],
  agent: [124, 0, 92, 46],
  guard: [248, 0, 92, 46],
  gates: [248, 140, 92, 46],
  review: [124, 140, 92, 46],
  land: [0, 140, 92, 46],
  retry: [160, 70, 68, 46],
  shelve: [64, 70, 72, 46],
};
const ONWARD = ['M95 23H120', 'M219 23H244', 'M308 49V136', 'M245 163H220', 'M121 163H96', 'M32 137V50'];
const BACKWARD = ['M274 137V103q0-10-10-10H232', 'M194 137V120', 'M194 67V50', 'M157 93H140', 'M61 93H37'];
const GUARD_TO_RETRY = 'M274 49V83q0 10-10 10';

/** The first to land comes first. */
const placeOf = ({ queue }: View['agents'][number]) => queue?.place ?? Number.MAX_SAFE_INTEGER;

export function Loop({ project, view, version }: { project: string; view: View; version: string }) {
  const [open, setOpen] = useState<Stage>();
  const { agents, surveying } = view;
  const titles = new Map(view.status?.stories.map(({ id, title }) => [id, title]));
  return (
    <Card title="The loop" aside={<small>Tap a step</small>}>
      <div class="flow">
        <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} aria-hidden="true">
          <marker id="tip" viewBox="0 0 6 8" refX="5" refY="4" markerWidth="4" markerHeight="5" orient="auto">
            <path d="M1 1l4 3-4 3" />
          </marker>
          {ONWARD.map((path) => (
            <path key={path} d={path} marker-end="url(#tip)" />
          ))}
          {BACKWARD.map((path) => (
            <path key={path} d={path} class="back" marker-end="url(#tip)" />
          ))}
          <path d={GUARD_TO_RETRY} class="back" />
        </svg>
        {STAGES.map((stage) => {
          const [left, top, width, height] = BOXES[stage].map(
            (n, axis) => `${(100 * n) / (axis % 2 ? HEIGHT : WIDTH)}%`,
          );
          const count = agents.filter(({ step }) => STAGE_OF[step] === stage).length;
          const isLit = count > 0 || (surveying && stage === 'gates');
          return (
            <button
              key={stage}
              type="button"
              class={`stage-${stage}`}
              style={{ left, top, width, height }}
              aria-current={isLit && 'step'}
              onClick={() => setOpen(stage)}
            >
              {capital(stage)}
              {count > 0 && agents.length > 1 && <b>{count}</b>}
            </button>
          );
        })}
      </div>
      {surveying && <p class="muted">Trying the gates before the first story.</p>}
      {agents.length > 0 && (
        <ul class="rows agents">
          {agents
            .toSorted((a, b) => placeOf(a) - placeOf(b))
            .map(({ story, step, gate, attempt, engine, worker, since, queue }) => (
              <li key={story}>
                <a href={href({ project, tab: 'live', story })}>
                  <span class="mark running" />
                  <span class="what">
                    <span class="title clamp">{titles.get(story) ?? story}</span>
                    <small>
                      {story} · <b>{gate ? `${gate} gate` : DOING[step]}</b> · {attempt > 1 && `attempt ${attempt} · `}
                      {worker ? `${engine} on ${worker}` : engine}
                    </small>
                    {queue && <small class="place">{capital(queue.text)}</small>}
                  </span>
                  <small class="clock">
                    <Since at={since} />
                  </small>
                </a>
              </li>
            ))}
        </ul>
      )}
      {open && (
        <Sheet title={capital(open)} onClose={() => setOpen(undefined)}>
          <p>{PURPOSE[open]}</p>
          <Latest project={project} stage={open} version={version} />
        </Sheet>
      )}
    </Card>
  );
}

function Latest({ project, stage, version }: { project: string; stage: Stage; version: string }) {
  const resource = useResource<StageOutput[]>(apiUrl('stage', { project, stage }), { version, poll: true });
  const { data } = resource;
  if (!data) return <Freshness of={resource} />;
  if (data.length === 0) return <p class="callout quiet">This step has had nothing to say in this run.</p>;
  return (
    <>
      <Freshness of={resource} />
      {data.map(({ story, at, entries }) => (
        <section key={story} class="latest">
          <h3>
            {story ?? 'Before the first story'} · <Since at={at} /> ago
          </h3>
          {entries.map(({ text, tone, output }, index) => (
            <div key={index}>
              <Told tone={tone} text={text} />
              {output && <Output text={output} />}
            </div>
          ))}
        </section>
      ))}
    </>
  );
}
