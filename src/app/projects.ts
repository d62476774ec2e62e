// The names that `-p` knows. Each list is a file of `NAME=path` lines, and a later line overrides an earlier one.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { userConfigDir } from '../config/names.ts';
import { openProject, type Project } from '../config/project.ts';
import { messageOf, RalphError, usageError } from '../core/errors.ts';
import { listOf, oneLine, shellQuote } from '../core/text.ts';
import { withEditLock } from '../store/lock.ts';
import { checkInput } from '../sys/input.ts';
import { plainText, readExact, writeExact } from '../sys/text.ts';

export interface RegisteredProject {
  name: string;
  root: string;
}

const ownList = (): string => path.join(userConfigDir(), 'projects');
/** Read, never written. A line `NAME=` in Ralph's own list hides one of its entries. */
const vaibhavList = (): string => path.join(userConfigDir(), '..', 'vaibhav', 'projects');

/** Fits on the left of a line, and cannot be taken for a flag or a comment. */
const NAME = /^[^\s=#\p{Cc}-]([^=\p{Cc}]*[^\s=\p{Cc}])?$/u;

export const expandHome = (folder: string): string =>
  folder.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => os.homedir());

function parseLine(line: string): RegisteredProject | undefined {
  const [, name, value = ''] = /^\s*([^\s=#][^=]*?)\s*=\s*(.*?)\s*$/su.exec(plainText(line)) ?? [];
  if (name === undefined) return undefined;
  const folder = expandHome(value.replace(/^(["'])(.*)\1$/su, '$2'));
  return { name, root: folder && path.resolve(os.homedir(), folder) };
}

function linesOf(file: string): string[] {
  checkInput('projects', file);
  return readExact(file)?.split('\n') ?? [];
}

const entriesOf = (file: string): RegisteredProject[] => linesOf(file).flatMap((line) => parseLine(line) ?? []);

/** By name. A project whose folder is gone is listed too: its disk may only be unplugged. */
export function listProjects(): RegisteredProject[] {
  const latest = new Map([vaibhavList(), ownList()].flatMap(entriesOf).map((entry) => [entry.name, entry]));
  return [...latest.values()].filter(({ root }) => root !== '').sort((a, b) => (a.name < b.name ? -1 : 1));
}

export const isFolder = (root: string): boolean => fs.existsSync(`${root}/.`);
const realPath = (root: string): string => (isFolder(root) ? fs.realpathSync(root) : path.resolve(root));

function namesOf(root: string): string[] {
  const real = realPath(root);
  return listProjects().flatMap((project) => (realPath(project.root) === real ? project.name : []));
}

/** What to give `-p` for the project at `root`. */
export const registeredName = (root: string): string | undefined => namesOf(root)[0];

/** For whatever reads the list in order to change it. */
export const editingProjects = <T>(change: () => T): Promise<T> => withEditLock(userConfigDir(), change);

function changeList(change: (file: string) => void): void {
  try {
    fs.mkdirSync(userConfigDir(), { recursive: true });
    change(ownList());
  } catch (cause) {
    throw new RalphError('disk', `Could not write ${ownList()}: ${messageOf(cause)}`, {
      next: 'Check that the disk has room and that you can write there, or set XDG_CONFIG_HOME.',
      cause,
    });
  }
}

function append(name: string, root: string): void {
  const value = /\s$/.test(root) ? `"${root}"` : root;
  changeList((file) => fs.appendFileSync(file, `${linesOf(file).at(-1) ? '\n' : ''}${name}=${value}\n`));
}

/** Registers `folder` under exactly this name. */
export function addProject(folder: string, name: string): RegisteredProject {
  const root = realPath(folder);
  if (!NAME.test(name)) {
    throw usageError(
      `${JSON.stringify(name)} cannot be a project's name.`,
      'Choose one without "=" that does not start with "-" or "#".',
    );
  }
  if (root.includes('\n')) {
    throw usageError(`The path ${JSON.stringify(root)} has a line break in it.`, 'Rename the folder.');
  }
  const holder = listProjects().find((project) => project.name === name);
  if (holder && realPath(holder.root) === root) return { name, root };
  if (holder && isFolder(holder.root)) {
    throw usageError(
      `${name} is already the name of ${holder.root}.`,
      `Choose another name, or free it with: ralph projects remove ${shellQuote(name)}`,
    );
  }
  append(name, root);
  return { name, root };
}

/**
 * Makes sure that `root` has a name. One that it already has stays. Otherwise it gets `name`, or its folder's,
 * with a number added where that is taken.
 */
export function registerProject(root: string, name = path.basename(path.resolve(root))): RegisteredProject {
  const known = registeredName(root);
  if (known !== undefined) return { name: known, root: realPath(root) };
  const base =
    oneLine(name)
      .replace(/[\s=]+/g, '-')
      .replace(/^[#-]+/, '') || 'project';
  const taken = new Set(listProjects().flatMap((project) => (isFolder(project.root) ? project.name : [])));
  let free = base;
  for (let count = 2; taken.has(free); count++) free = `${base}-${count}`;
  return addProject(root, free);
}

/** Forgets the name. The project's files are not touched. */
export function removeProject(name: string): RegisteredProject {
  const project = findProject(name);
  const others = linesOf(ownList()).filter((line) => parseLine(line)?.name !== project.name);
  changeList((file) => writeExact(file, others.join('\n')));
  if (entriesOf(vaibhavList()).some((entry) => entry.name === project.name)) append(project.name, '');
  return project;
}

export function findProject(name: string): RegisteredProject {
  const projects = listProjects();
  // A phone's keyboard likes to capitalise.
  const alike = projects.filter((project) => project.name.toLowerCase() === name.toLowerCase());
  const found = alike.length === 1 ? alike[0] : alike.find((project) => project.name === name);
  if (found) return found;
  const names = projects.map((project) => project.name);
  const known = names.length > 0 ? `There are: ${listOf(names, 20)}.` : 'None is registered yet.';
  throw usageError(
    `There is no project named ${JSON.stringify(name)}. ${known}`,
    'Register one with: ralph projects add NAME FOLDER',
  );
}

/** The project that `-p NAME` means. Relative paths start from its root. */
export async function openNamedProject(name: string): Promise<Project> {
  const found = findProject(name);
  if (!isFolder(found.root)) {
    const quoted = shellQuote(found.name);
    throw usageError(
      `The folder of ${found.name} is gone: ${found.root}`,
      `Point to its new place with \`ralph projects add ${quoted} FOLDER\`, or forget it with \`ralph projects remove ${quoted}\`.`,
    );
  }
  const project = await openProject(found.root);
  return { ...project, cwd: project.root };
}

/** Set for a command that came through `--host`, to that host. */
export const REACHED_AS = 'RALPH_REACHED_AS';

/** Makes the `ralph` commands in Ralph's own advice work from anywhere, by adding `-p` and `--host`. */
export function addressed(advice: string, name: string | undefined): string {
  const host = process.env[REACHED_AS];
  return advice.replace(/(?<=^|[\s`])ralph(?= ([a-z]+))/g, (_, command: string) => {
    const project = name && command !== 'projects' ? ['-p', name] : [];
    return ['ralph', ...(host ? ['--host', host] : []), ...project].map(shellQuote).join(' ');
  });
}
