import os from 'node:os';
import path from 'node:path';
import {
  addProject,
  addressed,
  editingProjects,
  expandHome,
  isFolder,
  registerProject,
  removeProject,
} from '../../app/projects.ts';
import { type ProjectState, projectStates } from '../../app/views/project-states.ts';
import { openProject } from '../../config/project.ts';
import { formatElapsed, formatTime } from '../../core/duration.ts';
import { oneLine } from '../../core/text.ts';
import type { RunStatus } from '../../core/views.ts';
import { outputWidth, printText } from '../../tui/output.ts';
import { widthOf } from '../../tui/width.ts';
import { type Handler, printJson } from '../context.ts';

const fromHome = (root: string): string =>
  root.startsWith(`${os.homedir()}/`) ? `~${root.slice(os.homedir().length)}` : root;

function describeRun(run: RunStatus | null, now: number): string {
  if (!run) return 'no run yet';
  if (run.state === 'waiting' && run.wait) return `waiting until ${formatTime(run.wait.until, now)}`;
  if (run.state === 'running') return `running ${run.active.map(({ story }) => story).join(', ')}`;
  if (run.state === 'paused') return 'paused';
  const ago = `${formatElapsed(now - run.updatedAt)} ago`;
  if (run.state === 'interrupted') return `interrupted ${ago}`;
  return `${run.ending?.exitCode === 0 ? 'finished' : 'stopped'} ${ago}`;
}

function describe(project: ProjectState, now: number): string {
  if (!isFolder(project.root)) return 'its folder is gone';
  // The path has a column of its own.
  if ('error' in project) return project.error.message.replace(` in ${project.root}`, '');
  const { total, done, blocked, run } = project;
  const parts = [total > 0 && `${done}/${total} done`, blocked > 0 && `${blocked} blocked`, describeRun(run, now)];
  return parts.filter(Boolean).join(', ');
}

/** A table where that fits, and otherwise three short lines each. */
function layOut(rows: string[][], width: number): string {
  const widths = [0, 1, 2].map((column) => Math.max(...rows.map((row) => widthOf(row[column] ?? ''))));
  const pad = (cell: string, column: number) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  const fits = widths.reduce((sum, one) => sum + one + 2, -2) <= width;
  return rows.map((row) => (fits ? row.map(pad).join('  ').trimEnd() : row.join('\n  '))).join('\n');
}

export const list: Handler = async ({ json }) => {
  const projects = await projectStates();
  if (json) return printJson({ projects });
  const rows = projects.map((one) => [one.name, describe(one, Date.now()), fromHome(one.root)].map(oneLine));
  if (rows.length > 0) printText(layOut(rows, outputWidth()));
  else
    printText(`No project is registered yet.\n${addressed('Add one with: ralph projects add NAME FOLDER', undefined)}`);
};

/** A path can come first or stand alone. A lone name means the folder of that name, if there is one here. */
function nameAndFolder([first, second]: string[]): { name?: string; folder?: string } {
  if (first === undefined) return {};
  if (/\/|^(~|\.\.?)$/.test(first) && !second?.includes('/')) return { name: second, folder: first };
  return { name: first, folder: second ?? (isFolder(first) ? first : undefined) };
}

export const add: Handler = async ({ args, json, project }) => {
  const { name, folder } = nameAndFolder(args);
  const { root } = await (folder === undefined ? project() : openProject(path.resolve(expandHome(folder))));
  const added = await editingProjects(() => (name === undefined ? registerProject(root) : addProject(root, name)));
  if (json) printJson(added);
  else printText(`${added.name} is ${fromHome(added.root)}\n${addressed('From anywhere: ralph status', added.name)}`);
};

export const remove: Handler = async ({ args: [name = ''], json }) => {
  const removed = await editingProjects(() => removeProject(name));
  if (json) printJson(removed);
  else printText(`Forgot ${removed.name}. Its files stay in ${fromHome(removed.root)}`);
};
