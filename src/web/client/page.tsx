import { render } from 'preact';
import { useEffect } from 'preact/hooks';
import type { ProjectSummary } from '../api.ts';
import { Freshness } from './freshness.tsx';
import { ProjectScreen } from './project.tsx';
import { ProjectList } from './projects.tsx';
import { useResource } from './resource.ts';
import { useRoute } from './route.ts';
import { apiUrl } from './server.ts';

function Page() {
  const route = useRoute();
  const list = useResource<ProjectSummary[]>(apiUrl('projects'), { poll: true });
  const { data: projects, fault } = list;
  const wanted = route.project ?? (projects?.length === 1 ? projects[0]?.name : undefined);
  const known = projects?.find(({ name }) => name === wanted);
  const project = known?.name;
  useEffect(() => {
    document.title = project ? `${project} · Ralph` : 'Ralph';
  }, [project]);

  // A project on show rides out a break in the connection, but not a new token.
  if (fault?.status === 401 || !projects) {
    return (
      <main class="empty">
        <Freshness of={list} />
      </main>
    );
  }
  if (project === undefined) {
    return (
      <main class="home">
        <ProjectList list={list} />
      </main>
    );
  }
  return (
    <div class="shell">
      {projects.length > 1 && (
        <aside>
          <ProjectList list={list} current={project} />
        </aside>
      )}
      <ProjectScreen key={project} route={{ ...route, project }} alone={projects.length === 1} listed={known?.fault} />
    </div>
  );
}

render(<Page />, document.getElementById('page') ?? document.body);
