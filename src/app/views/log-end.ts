import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { logFolder } from './follow.ts';

const BYTES = 4000;

/** The last lines of one of a run's logs. Nothing outside the run's own folder is read, whatever `log` says. */
export function logEnd(project: Project, run: string, log: string): string | undefined {
  const file = path.join(logFolder(project, run), path.basename(log));
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) return undefined;
  const end = Buffer.alloc(Math.min(stat.size, BYTES));
  const fd = fs.openSync(file, 'r');
  try {
    fs.readSync(fd, end, 0, end.length, stat.size - end.length);
  } finally {
    fs.closeSync(fd);
  }
  return end.toString('utf8', stat.size > BYTES ? end.indexOf('\n') + 1 : 0).trimEnd();
}
