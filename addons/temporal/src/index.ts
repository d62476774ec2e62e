// What `ralph run --temporal` calls.

import type { Project, RunHooks, RunOptions, RunResult } from '../../../src/addon.ts';
import { readMark } from './starter/mark.ts';
import { rejoin } from './starter/rejoin.ts';
import { start } from './starter/start.ts';

export async function runOnFleet(project: Project, options: RunOptions, hooks: RunHooks = {}): Promise<RunResult> {
  const mark = readMark(project);
  return mark ? rejoin(project, mark, options, hooks) : start(project, options, hooks);
}
