import type { FileEdit, Weakening } from '../../core/gate.ts';
import { clip, oneLine } from '../../core/text.ts';
import { isRunnerConfig, mayHoldTests } from './paths.ts';

/** Whether a change to this file can make the tests prove less. */
export const isTestPath = (path: string, globs: string[]): boolean => mayHoldTests(path, globs) || isRunnerConfig(path);

/**
 * How a change makes the existing tests prove less. It looks at all files together, so that a move is no loss.
 * `existingPaths` are the project's files before the change.
 */
export async function findWeakenings(
  edits: FileEdit[],
  globs: string[],
  existingPaths: string[],
): Promise<Weakening[]> {
  const changed = edits.filter(({ before, after }) => before !== after);
  const tests = changed.filter(({ path }) => mayHoldTests(path, globs));
  const configs = changed.filter(({ path }) => isRunnerConfig(path));
  return [
    ...(tests.length > 0 ? await (await import('./test-files.ts')).inTestFiles(tests, globs, existingPaths) : []),
    ...(configs.length > 0 ? await (await import('./configs.ts')).inConfigs(configs, existingPaths) : []),
  ].map((found) => ({ ...found, what: clip(oneLine(found.what), 300) }));
}
