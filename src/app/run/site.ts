import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../../core/config.ts';
import type { EventBody } from '../../core/events.ts';
import type { Settings } from '../../core/settings.ts';
import { slug } from '../../core/text.ts';
import { Litter } from '../../git/litter.ts';
import { runFiles } from '../../store/runs.ts';
import { draftOf } from '../../sys/files.ts';
import { gitNameOf } from '../branch-books.ts';
import { confinement } from '../confinement.ts';
import { fromTop, type Project } from '../project.ts';
import type { Site } from '../workspace/site.ts';

export interface SiteOptions {
  project: Project;
  config: Config;
  settings: Settings;
  run: string;
  /** Files of a new archive, which go into the first commit. Paths from the project's root. */
  archived?: string[];
  emit(event: EventBody): void;
}

export const bookFilesOf = (
  project: Project,
  { planFile, progressFile }: Pick<Settings, 'planFile' | 'progressFile'>,
): string[] => [planFile, progressFile].flatMap((file) => (file && gitNameOf(project, file)) || []);

export function createSite({ project, config, settings, run, archived = [], emit }: SiteOptions): Site {
  const { root, stateDir, repo, cwd } = project;
  const books = bookFilesOf(project, settings);
  const archives = archived.flatMap((file) => fromTop(project, file) ?? []);
  // A kill in the middle of a write leaves the draft behind.
  for (const file of books) fs.rmSync(draftOf(path.join(repo?.top ?? root, file)), { force: true });
  return {
    settings,
    config,
    stateDir,
    home: repo?.top ?? root,
    prefix: fromTop(project, '.') ?? '',
    bookFiles: [...books, ...archives],
    archived: archives,
    litter: new Litter(stateDir),
    environment: (slot) => ({ RALPH_SLOT: String(slot + 1) }),
    confine(purpose, { git, gitDir, commonDir, books }, engine) {
      if (!settings.sandbox) return undefined;
      const outside = Object.values(books).filter((file) => file && gitNameOf(project, file) === undefined);
      const checkout = repo && { top: git.dir, gitDir, commonDir };
      return confinement({ ...project, repo: checkout }, config, { purpose, engine, writable: engine ? outside : [] });
    },
    shown: (file) => (file.startsWith(`${cwd}/`) ? path.relative(cwd, file) : file),
    logFile: (name) => path.join(runFiles(stateDir, run).logs, `${slug(name, 100)}.log`),
    emit,
  };
}
