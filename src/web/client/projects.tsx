import type { ProjectSummary } from '../api.ts';
import { StoppedAt } from './clock.ts';
import { Freshness } from './freshness.tsx';
import { PhasePill, Prose } from './parts.tsx';
import type { Resource } from './resource.ts';
import { href } from './route.ts';

const NONE = 'No projects yet. Run `ralph init` in one, or start `ralph serve` from its folder.';

export function ProjectList({ list, current }: { list: Resource<ProjectSummary[]>; current?: string }) {
  const { data: projects = [], oldSince } = list;
  return (
    <nav class={oldSince === undefined ? 'projects' : 'projects old'} aria-label="Projects">
      <p class="brand">
        <img src="/icon.svg" alt="" /> Ralph
      </p>
      <Freshness of={list} />
      {projects.length === 0 && (
        <p class="muted">
          <Prose text={NONE} />
        </p>
      )}
      <StoppedAt.Provider value={oldSince}>
        {projects.map(({ name, root, phase, done = 0, total = 0, needs = 0, fault }) => (
          <a key={name} class="card" href={href({ project: name })} aria-current={name === current && 'page'}>
            <span class="spread">
              <strong title={root}>{name}</strong>
              <PhasePill phase={phase ?? { tone: 'warning', word: 'Not ready' }} />
            </span>
            {!fault && <progress value={done} max={Math.max(total, 1)} aria-hidden="true" />}
            <small>
              {fault?.message ?? (total === 0 ? 'No stories' : `${done} of ${total} done`)}
              {needs > 0 && <b class="bad"> · {needs === 1 ? '1 needs' : `${needs} need`} you</b>}
            </small>
          </a>
        ))}
      </StoppedAt.Provider>
    </nav>
  );
}
