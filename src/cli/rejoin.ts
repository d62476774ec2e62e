import { rejoinFleet } from '../app/fleet.ts';
import type { Project } from '../config/project.ts';

/** For commands that show or steer a run: one on a fleet has gone on while this machine was away. */
export async function rejoined(opening: Promise<Project>): Promise<Project> {
  const project = await opening;
  const warning = await rejoinFleet(project);
  if (warning) process.stderr.write(`${warning}\n`);
  return project;
}
