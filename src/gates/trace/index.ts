import { posix } from 'node:path';
import type { GateFile } from '../../core/gate.ts';
import { type Tree, workspacesOf } from '../workspaces.ts';
import { differsInLayout } from './definitions.ts';
import { restoreScripts } from './restore-scripts.ts';
import { restoreTargets } from './restore-targets.ts';
import { mergeFiles, possibleGateFiles, type Trace, trace } from './trace.ts';

const traces = new WeakMap<Tree, Map<string, Trace>>();

/** The files that decide what a gate does. Several checks ask, so each tree is traced once, and must not change. */
export function traceGate(command: string, tree: Tree): Trace {
  const known = traces.get(tree) ?? new Map<string, Trace>();
  const found = known.get(command) ?? trace(command, tree);
  traces.set(tree, known.set(command, found));
  return found;
}

export interface GateChange {
  path: string;
  /**
   * changed: a protected part differs or is gone. reformatted: only layout differs.
   * added: the gate now picks up a file, script or target that the base did not have.
   * globbed: a new file that a pattern of the gate matches, as in `for f in checks/*.sh`.
   */
  kind: 'changed' | 'reformatted' | 'added' | 'globbed';
  /** The file's text with the gate's parts as the base has them. Undefined where the base has no such file. */
  restored: string | undefined;
}

const isManifest = (path: string) => /\.jsonc?$/.test(path);
const restorerOf = (path: string) => (isManifest(path) ? restoreScripts : restoreTargets);

/** How one gate file of the base differs in the work. */
function changeOf({ path, parts }: GateFile, base: Tree, work: Tree): GateChange | undefined {
  const [before, after] = [base.read(path), work.read(path)];
  if (before === undefined || after === before) return undefined;
  if (after === undefined) return { path, kind: 'changed', restored: before };
  if (parts) {
    const change = restorerOf(path)({ path, parts, before, after });
    return change && { path, ...change };
  }
  return { path, kind: differsInLayout(before, after) ? 'reformatted' : 'changed', restored: before };
}

/** One entry a file, over all the commands together. `changed` are the paths that differ between the two trees. */
export function gateChanges(
  commands: readonly string[],
  base: Tree,
  work: Tree,
  changed: ReadonlySet<string>,
): GateChange[] {
  if (changed.size === 0) return [];
  const filesIn = (tree: Tree) =>
    mergeFiles(
      commands
        .map((command) => traceGate(command, tree))
        .flatMap(({ files, isPartial }) => (isPartial ? [...files, ...possibleGateFiles([...changed], tree)] : files)),
    );
  const known = filesIn(base);
  const touched = known.filter(({ path }) => changed.has(path));
  const changes = new Map(touched.flatMap((file) => changeOf(file, base, work) ?? []).map((each) => [each.path, each]));

  // A package that leaves the workspaces takes its scripts out of the gate.
  const workspaces = workspacesOf(work, '.');
  const left = workspacesOf(base, '.').flatMap((dir) => (workspaces.includes(dir) ? [] : `${dir}/package.json`));
  const isNarrowed = known.some(({ path }) => left.includes(path) && work.read(path) !== undefined);
  for (const path of ['package.json', 'pnpm-workspace.yaml'].filter((name) => isNarrowed && changed.has(name)))
    changes.set(path, { path, kind: 'changed', restored: base.read(path) });

  // Additions are sought with the changes undone: a helper that only a changed script calls is part of that change.
  const undone = new Map(changes);
  const read = (path: string) => undone.get(path)?.restored ?? work.read(path);
  // With the folders listed as in the base, no pattern matches a new file.
  const named = new Set(filesIn({ read, list: (dir) => base.list(dir) }).map(({ path }) => path));
  const newWorkspaces = workspaces.filter((dir) => base.read(`${dir}/package.json`) === undefined);

  const reached = filesIn(undone.size > 0 ? { read, list: (dir) => work.list(dir) } : work);
  for (const { path, parts } of reached.filter((file) => changed.has(file.path))) {
    const [before, after = ''] = [base.read(path), read(path)];
    if (before === undefined) {
      if (!named.has(path) && newWorkspaces.some((dir) => path.startsWith(`${dir}/`))) continue;
      // A new makefile matters where it defines something that the gate reaches.
      const isMakefile = parts && !isManifest(path);
      if (isMakefile && !restoreTargets({ path, parts, before: '', after, onlyNew: true })) continue;
      changes.set(path, { path, kind: named.has(path) || isMakefile ? 'added' : 'globbed', restored: undefined });
    } else if (parts && named.has(path) && after !== before) {
      const earlier = changes.get(path)?.kind;
      const addition = restorerOf(path)({ path, parts, before, after, onlyNew: true });
      // A workspace's first script cannot blind those of the others.
      const isFirst =
        workspaces.includes(posix.dirname(path)) && isManifest(path) && !touched.some((file) => file.path === path);
      const kind = earlier === 'changed' ? earlier : isFirst ? 'globbed' : 'added';
      if (addition) changes.set(path, { path, kind, restored: addition.restored });
    }
  }
  return [...changes.values()];
}
