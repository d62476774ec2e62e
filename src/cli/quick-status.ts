// `ralph status` in its common forms, as a bundle of its own. See scripts/build-status.js.
import { LOCAL, splitCommandLine } from '../app/command-line.ts';
import { openNamedProject } from '../app/projects.ts';
import { defaultHost } from '../config/layers.ts';
import { openProject } from '../config/project.ts';
import { showStatus } from './commands/status.ts';

/** False leaves it to the whole program, which also explains any fault: a status changes nothing, so it can be repeated. */
export async function quickStatus(argv: string[]): Promise<boolean> {
  const { rest, host, json, project: projectName } = splitCommandLine(argv);
  const project = () => (projectName === undefined ? openProject() : openNamedProject(projectName));
  try {
    if (rest.join() !== 'status' || (host ?? (await defaultHost()) ?? LOCAL) !== LOCAL) return false;
    process.stdout.on('error', () => {});
    await showStatus({ flags: {}, args: [], argv, json, projectName, project });
    return true;
  } catch {
    return false;
  }
}
