import path from 'node:path';
import { object, string } from './json.ts';

const COMMAND_KEYS = ['command', 'cmd'];
const FILE_KEYS = ['file_path', 'filePath', 'notebook_path', 'absolute_path', 'path', 'dir_path'];
const SEARCH_KEYS = ['pattern', 'globPattern', 'query', 'url'];
const OTHER_KEYS = ['description', 'skill', 'name'];

/** A file as the user knows it: relative to the project, if it is inside. */
export function projectPath(file: string, cwd: string): string {
  if (!path.isAbsolute(file)) return file;
  const relative = path.relative(cwd, file);
  return relative.split(path.sep)[0] === '..' ? file : relative || '.';
}

/** The command, the file or else the subject of a tool call, going by the argument names that the CLIs use. */
export function toolTarget(input: unknown, cwd: string): string {
  if (typeof input === 'string') return patchedFiles(input, cwd) || input;
  const args = object(input);
  const first = (keys: string[]) => keys.map((key) => string(args[key])).find(Boolean) ?? '';
  const file = projectPath(first(FILE_KEYS), cwd);
  const command = first(COMMAND_KEYS);
  // Some editing tools take a verb, such as `create`, as their `command`.
  if (command && !(file && /^\w+$/.test(command))) return command;
  return first(SEARCH_KEYS) || file || patchedFiles(first(['patchText', 'patch', 'input']), cwd) || first(OTHER_KEYS);
}

function patchedFiles(patch: string, cwd: string): string {
  if (!patch.startsWith('*** Begin Patch')) return '';
  const headers = [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)/gm)];
  return headers.map(([, file = '']) => projectPath(file, cwd)).join(', ');
}
