// The projects that the page can see. It names them, and never gives a path.
import path from 'node:path';
import { rejoinFleet } from '../app/fleet.ts';
import { listProjects, openNamedProject, type RegisteredProject, registeredName } from '../app/projects.ts';
import type { Project } from '../config/project.ts';

export type Catalog = ReturnType<typeof createCatalog>;

/** `local` is the project that the server was started in, which need not be registered. */
export function createCatalog(local?: Project) {
  function unregistered(): RegisteredProject[] {
    if (!local || registeredName(local.root) !== undefined) return [];
    const name = path.basename(local.root);
    return [{ root: local.root, name: listProjects().some((project) => project.name === name) ? local.root : name }];
  }
  return {
    /** Read each time, so that a project shows as soon as it is registered. */
    list: (): RegisteredProject[] => [...unregistered(), ...listProjects()],
    async open(name: string): Promise<Project> {
      const isLocal = local && unregistered()[0]?.name === name;
      const project = isLocal ? { ...local, cwd: local.root } : await openNamedProject(name);
      await rejoinFleet(project);
      return project;
    },
  };
}
