import type { Fault, ProjectSummary } from '../api.ts';
import { Phase, Pill, Problem, Prose } from './parts.tsx';
import { href } from './route.ts';

const NONE = 'No projects yet. Run `ralph init` in one, or start `ralph serve` from its folder.';

export function ProjectList(props: { projects: ProjectSummary[]; current?: string; fault?: Fault }) {
  return (
    <nav class="projects" aria-label="Projects">
      <p class="brand">
        <img src="/icon.svg" alt="" /> Ralph
      </p>
      {props.fault && <Problem fault={props.fault} />}
      {props.projects.length === 0 && (
        <p class="muted">
          <Prose text={NONE} />
        </p>
      )}
      {props.projects.map(({ name, root, run, done = 0, total = 0, blocked, fault }) => (
        <a key={name} class="card" href={href({ project: name })} aria-current={name === props.current && 'page'}>
          <span class="spread">
            <strong title={root}>{name}</strong>
            {fault ? <Pill tone="phase warning">Not ready</Pill> : <Phase run={run} />}
          </span>
          {!fault && <progress value={done} max={Math.max(total, 1)} aria-hidden="true" />}
          <small>
            {fault?.message ?? (total === 0 ? 'No stories' : `${done} of ${total} done`)}
            {!!blocked && <b class="bad"> · {blocked} blocked</b>}
          </small>
        </a>
      ))}
    </nav>
  );
}
