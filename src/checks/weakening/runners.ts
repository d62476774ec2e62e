import { posix } from 'node:path';
import type { FileEdit, Weakening } from '../../core/gate.ts';
import { parseMakefile } from '../../gates/trace/make.ts';
import { PYTHON_RUNNER } from './paths.ts';

const targetsOf = (text = '') =>
  new Set(parseMakefile(text).flatMap((rule) => (rule.recipe.length > 0 ? rule.names : [])));

/** A new file can take the place of a runner, a makefile or a target, without touching a line of it. */
export function replacedRunners(edits: FileEdit[], existingPaths?: string[]): Weakening[] {
  const kept = edits.flatMap(({ before, after }) => {
    const now = targetsOf(after);
    return [...targetsOf(before)].filter((name) => now.has(name));
  });
  return edits.flatMap(({ path, before, after }) => {
    if (before !== undefined) return [];
    if (PYTHON_RUNNER.test(path)) return { path, what: `Python runs this file instead of ${path.replace(/\W.*/, '')}` };
    if (path.endsWith('.mk')) {
      const targets = targetsOf(after);
      return kept
        .filter((name) => targets.has(name))
        .map((name) => ({ path, what: `defines the target "${name}" again` }));
    }
    const usual = posix.join(posix.dirname(path), 'Makefile');
    const isGone = path === usual || edits.some((edit) => edit.path === usual && edit.after === undefined);
    return isGone || existingPaths?.includes(usual) === false
      ? []
      : { path, what: `make reads this file instead of ${usual}` };
  });
}
