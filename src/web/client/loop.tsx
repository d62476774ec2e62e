import { useState } from 'preact/hooks';
import { STAGES, type Stage, type StageOutput, type View } from '../api.ts';
import { useResource } from './hooks.ts';
import { Card, capital, Output, Problem, Sheet, Since, Told } from './parts.tsx';
import { href } from './route.ts';
import { apiUrl } from './server.ts';
import { DOING, PURPOSE, STAGE_OF } from './stages.ts';

const [WIDTH, HEIGHT] = [340, 176];
/** Left, top, width and height, in the drawing's units. */
const BOXES: Record<Stage, [number, number, number, number]> = {
  pick: [0, 0, 92, 42],
  agent: [124, 0, 92, 42],
  guard: [248, 0, 92, 42],
  gates: [248, 134, 92, 42],
  review: [124, 134, 92, 42],
  land: [0, 134, 92, 42],
  retry: [160, 72, 68, 32],
  shelve: [64, 72, 72, 32],
};
const ONWARD = ['M95 21H120', 'M219 21H244', 'M308 45V130', 'M245 155H220', 'M121 155H96', 'M32 131V46'];
const BACKWARD = ['M274 131V98q0-10-10-10H232', 'M194 131V108', 'M194 69V46', 'M157 88H140', 'M61 88H37'];
const GUARD_TO_RETRY = 'M274 45V78q0 10-10 10';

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
          {agents.map(({ story, step, gate, attempt, engine, worker, since, queue }) => (
            <li key={story}>
              <a href={href({ project, story })}>
                <span class="mark running" />
                <span class="what">
                  <span class="title clamp">{titles.get(story) ?? story}</span>
                  <small>
                    {story} · <b>{gate ? `${gate} gate` : DOING[step]}</b> · {attempt > 1 && `attempt ${attempt} · `}
                    {worker ? `${engine} on ${worker}` : engine}
                  </small>
                  {queue && <small>{capital(queue.text)}</small>}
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
  const { data, fault } = useResource<StageOutput[]>(apiUrl('stage', { project, stage }), { version, poll: true });
  if (!data) return fault ? <Problem fault={fault} /> : null;
  if (data.length === 0) return <p class="callout quiet">This step has had nothing to say in this run.</p>;
  return (
    <>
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
