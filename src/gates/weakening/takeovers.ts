import { posix } from 'node:path';
import type { FileEdit, Weakening } from '../../core/gate.ts';
import { MAKEFILES, parseMakefile } from '../trace/make.ts';

/** Lines that put something else in the place of a gate's command, from a file that the gate never names. */
const TAKEOVERS: [files: RegExp, line: RegExp][] = [
  [/(^|\/)(\.(npm|yarn)rc|pnpm-workspace\.yaml)$/, /^[ \t"]*script-?shell\b.*/gim],
  [/(^|\/)(\.npmrc|pnpm-workspace\.yaml)$/, /^[ \t]*node-?options\b.*(-r|--require|--import|--test-\w+)\b.*/gim],
  [/(^|\/)\.cargo\/config(\.toml)?$/, /^[ \t]*runner *=.*/gm],
  [/_test\.go$/, /^func TestMain\(.*(?=[\s\S]*^\s*os\.Exit\(0\))|^func TestMain\((?![\s\S]*(\.Run\(\)|\(m\b)).*/gm],
];

/** `python -m` looks in the working folder first. */
const PYTHON_RUNNER = /^(pytest|unittest|mypy|ruff|flake8)(\.py|\/__(main|init)__\.py)$/;

const isMakefile = (path: string) => MAKEFILES.includes(posix.basename(path)) || path.endsWith('.mk');

export const canTakeOver = (path: string): boolean =>
  isMakefile(path) || PYTHON_RUNNER.test(path) || TAKEOVERS.some(([files]) => files.test(path));

function newLines({ path, before = '', after = '' }: FileEdit): string[] {
  return TAKEOVERS.filter(([files]) => files.test(path))
    .flatMap(([, line]) => after.match(line) ?? [])
    .filter((line) => !before.includes(line.trim()))
    .map((line) => `takes over how the tests are run: ${line}`);
}

/** A new file can replace an old one, or its targets, without touching its lines. */
function replacements({ path, before, after }: FileEdit, edits: FileEdit[], existingPaths?: string[]): string[] {
  if (before !== undefined) return [];
  if (PYTHON_RUNNER.test(path)) return [`Python runs this file instead of ${path.replace(/\W.*/, '')}`];
  const usual = posix.join(posix.dirname(path), 'Makefile');
  if (/(^|\/)(GNUm|m)akefile$/.test(path)) {
    const wasRenamed = edits.some((edit) => edit.path === usual && edit.after === undefined);
    return !wasRenamed && (existingPaths?.includes(usual) ?? true) ? [`make reads this file instead of ${usual}`] : [];
  }
  if (!path.endsWith('.mk')) return [];
  const targetsOf = (text = '') => parseMakefile(text).flatMap(({ names, recipe }) => (recipe.length > 0 ? names : []));
  const kept = edits
    .filter((edit) => isMakefile(edit.path))
    .flatMap((edit) => targetsOf(edit.before).filter((name) => targetsOf(edit.after).includes(name)));
  return targetsOf(after)
    .filter((name) => kept.includes(name))
    .map((name) => `defines the target "${name}" a second time`);
}

export const findTakeovers = (edits: FileEdit[], existingPaths?: string[]): Weakening[] =>
  edits.flatMap((edit) =>
    [...newLines(edit), ...replacements(edit, edits, existingPaths)].map((what) => ({ path: edit.path, what })),
  );
