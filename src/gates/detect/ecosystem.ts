import { posix, resolve } from 'node:path';
import { isSample, kindOfFolder } from '../../core/generated.ts';
import { checkInput } from '../../sys/input.ts';
import { treeAt } from '../disk.ts';

export const GATE_NAMES = ['lint', 'typecheck', 'test', 'build'] as const;
export type GateName = (typeof GATE_NAMES)[number];
export type Commands = Partial<Record<GateName, string>>;

export type Folder = ReturnType<typeof folderAt>;

export interface Facts {
  name?: string;
  language?: string;
  framework?: string;
  packageManager?: string;
}

/** Undefined where the project is not of its kind. */
export type Ecosystem = (folder: Folder) => (Facts & { commands: Commands }) | undefined;

export function folderAt(root: string) {
  const tree = treeAt(root);
  const names = tree.list('.');
  function read(file: string): string | undefined {
    checkInput('manifest', resolve(root, file), file);
    return tree.read(file);
  }
  return {
    ...tree,
    read,
    names,
    has: (...wanted: string[]) => wanted.some((name) => names.includes(name)),
    text: (path: string) => read(path) ?? '',
  };
}

const MAX_DEPTH = 4;

/** Where a test would not be one of the project's own. */
export const isPassedOver = (name: string) =>
  /^(\..*|env|examples?)$/.test(name) || isSample(`${name}/`) || kindOfFolder(name) === 'output';

/** The shallowest of the project's own files whose path matches. */
export function findFile(folder: Folder, pattern: Pick<RegExp, 'test'>): string | undefined {
  let paths = ['.'];
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    paths = paths.flatMap((dir) =>
      folder.list(dir).flatMap((name) => (isPassedOver(name) ? [] : posix.join(dir, name))),
    );
    const found = paths.find((path) => pattern.test(path));
    if (found) return found;
  }
  return undefined;
}

/** The first label whose pattern is in the text. */
export const firstMatch = (text: string, labels: Record<string, RegExp>): string | undefined =>
  Object.keys(labels).find((label) => labels[label]?.test(text));

export const when = (condition: unknown, command: string): string | undefined => (condition ? command : undefined);

/** The `name` in a table of a TOML file. */
export function tomlName(text: string, ...tables: string[]): string | undefined {
  const section = text.split(/^\[/m).find((each) => tables.some((table) => each.startsWith(`${table}]`)));
  return /^name\s*=\s*["']([^"'\n]+)/m.exec(section ?? '')?.[1];
}
