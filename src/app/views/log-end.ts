import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { readPart } from '../../store/json-lines.ts';
import { logFolder } from './follow.ts';

const BYTES = 4000;

/** The last lines of one of a run's logs. Nothing outside the run's own folder is read, whatever `log` says. */
export function logEnd(project: Project, run: string, log: string): string | undefined {
  const file = path.join(logFolder(project, run), path.basename(log));
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) return undefined;
  const end = readPart(file, Math.max(0, stat.size - BYTES), BYTES);
  return end.toString('utf8', stat.size > BYTES ? end.indexOf('\n') + 1 : 0).trimEnd();
}
