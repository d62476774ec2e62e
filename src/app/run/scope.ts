import fs from 'node:fs';
import path from 'node:path';
import { fromTop, type Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import type { EventBody } from '../../core/events.ts';
import type { Settings } from '../../core/settings.ts';
import { slug } from '../../core/text.ts';
import { gitNameOf } from '../../plan-store/on-branch.ts';
import { reportsIn } from '../../store/reports.ts';
import { runFiles } from '../../store/runs.ts';
import { draftOf } from '../../sys/files.ts';
import { GateOutput } from '../../workspace/gate-output.ts';
import type { RunScope } from '../../workspace/run-scope.ts';
import { confinement } from '../confinement.ts';

export interface ScopeOptions {
  project: Project;
  config: Config;
  settings: Settings;
  run: string;
  /** Files of a new archive, which go into the first commit. Paths from the project's root. */
  archived?: string[];
  knownPlans?: string[];
  emit(event: EventBody): void;
}

export const planPathsOf = (
  project: Project,
  { planFile, progressFile }: Pick<Settings, 'planFile' | 'progressFile'>,
): string[] => [planFile, progressFile].flatMap((file) => (file && gitNameOf(project, file)) || []);

export function createScope({
  project,
  config,
  settings,
  run,
  archived = [],
  knownPlans,
  emit,
}: ScopeOptions): RunScope {
  const { root, stateDir, repo, cwd } = project;
  const planPaths = planPathsOf(project, settings);
  const archives = archived.flatMap((file) => fromTop(project, file) ?? []);
  // A kill in the middle of a write leaves the draft behind.
  for (const file of planPaths) fs.rmSync(draftOf(path.join(repo?.top ?? root, file)), { force: true });
  return {
    settings,
    config,
    stateDir,
    home: repo?.top ?? root,
    prefix: fromTop(project, '.') ?? '',
    planPaths: [...planPaths, ...archives],
    archived: archives,
    knownPlans,
    gateOutput: new GateOutput(stateDir),
    reports: reportsIn(stateDir),
    environment: (slot) => ({ RALPH_SLOT: String(slot + 1) }),
    confine(purpose, { git, gitDir, commonDir, planPaths }, engine) {
      if (!settings.sandbox) return undefined;
      const outside = Object.values(planPaths).filter((file) => file && gitNameOf(project, file) === undefined);
      const checkout = repo && { top: git.dir, gitDir, commonDir };
      return confinement({ ...project, repo: checkout }, config, { purpose, engine, writable: engine ? outside : [] });
    },
    shown: (file) => (file.startsWith(`${cwd}/`) ? path.relative(cwd, file) : file),
    logFile: (name) => path.join(runFiles(stateDir, run).logs, `${slug(name, 100)}.log`),
    emit,
  };
}
