// The projects that the page can see. It names them, and never gives a path.
import path from 'node:path';
import { rejoinFleet } from '../app/fleet.ts';
import { listProjects, openNamedProject, type RegisteredProject, registeredName } from '../app/projects.ts';
import type { Project } from '../config/project.ts';

export class Catalog {
  readonly #local: Project | undefined;

  /** `local` is the project that the server was started in, which need not be registered. */
  constructor(local?: Project) {
    this.#local = local;
  }

  /** Read each time, so that a project shows as soon as it is registered. */
  list(): RegisteredProject[] {
    const guest = this.#guest();
    return guest ? [guest, ...listProjects()] : listProjects();
  }

  async open(name: string): Promise<Project> {
    const local = this.#local;
    const project =
      local && this.#guest()?.name === name ? { ...local, cwd: local.root } : await openNamedProject(name);
    await rejoinFleet(project);
    return project;
  }

  #guest(): RegisteredProject | undefined {
    const root = this.#local?.root;
    if (root === undefined || registeredName(root) !== undefined) return undefined;
    const name = path.basename(root);
    return { root, name: listProjects().some((project) => project.name === name) ? root : name };
  }
}
