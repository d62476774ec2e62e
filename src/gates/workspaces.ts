import { posix } from 'node:path';
import type { Files } from '../core/check.ts';
import { isObject } from '../core/objects.ts';
import { parseObject, stringsOf } from './json.ts';

/** A project's files, by their paths from its root. */
export type Tree = Files;

const MAX_DEPTH = 4;

export const wildcard = (pattern: string): RegExp =>
  new RegExp(`^${pattern.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace(/\*+/g, '.*')}$`);

/** The paths that a pattern with `*` and `**` may stand for. The caller checks that they exist. */
export function expandGlob(tree: Tree, pattern: string): string[] {
  const children = (dir: string) =>
    tree
      .list(dir)
      .map((name) => posix.basename(name))
      .filter((name) => name !== 'node_modules' && !name.startsWith('.'))
      .sort()
      .map((name) => posix.join(dir, name));
  const below = (dir: string, depth: number): string[] =>
    depth === 0 ? [dir] : [dir, ...children(dir).flatMap((child) => below(child, depth - 1))];

  let paths = ['.'];
  for (const segment of pattern.split('/').filter(Boolean)) {
    paths = paths.flatMap((dir) => {
      if (segment === '**') return below(dir, MAX_DEPTH);
      if (!segment.includes('*')) return [posix.join(dir, segment)];
      return children(dir).filter((child) => wildcard(segment).test(posix.basename(child)));
    });
  }
  return paths;
}

function pnpmPatterns(yaml = ''): string[] {
  const block = /^packages:(.*(?:\r?\n(?:[ \t#-].*)?)*)/m.exec(yaml)?.[1] ?? '';
  return block.replace(/#.*/g, '').match(/[!\w.*@][^\s'",\]]*/g) ?? [];
}

/** The folders of the packages in the npm, yarn, bun or pnpm workspace at `dir`. */
export function workspacesOf(tree: Tree, dir: string): string[] {
  const declared = parseObject(tree.read(posix.join(dir, 'package.json')))?.workspaces;
  const patterns = [
    ...stringsOf(isObject(declared) ? declared.packages : declared),
    ...pnpmPatterns(tree.read(posix.join(dir, 'pnpm-workspace.yaml'))),
  ];
  const expand = (pattern: string) => expandGlob(tree, posix.join(dir, pattern));
  const left = new Set(patterns.filter((pattern) => pattern.startsWith('!')).flatMap((p) => expand(p.slice(1))));
  const folders = patterns.filter((pattern) => !pattern.startsWith('!')).flatMap(expand);
  return [...new Set(folders)].filter(
    (folder) => !left.has(folder) && tree.read(posix.join(folder, 'package.json')) !== undefined,
  );
}
