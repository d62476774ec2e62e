import fs from 'node:fs';
import path from 'node:path';
import type { TestReport } from '../core/gate.ts';
import { INPUT_LIMITS } from '../core/limits.ts';
import { quietly } from '../sys/files.ts';
import { treeAt } from './disk.ts';
import { parseJunit } from './junit.ts';
import { expandGlob } from './workspaces.ts';

/** Where the reports that Ralph turns on go. It ignores itself, so a report never enters a commit. */
export const REPORTS_FOLDER = '.ralph/reports';

function prepareFolder(cwd: string): void {
  try {
    fs.mkdirSync(path.join(cwd, REPORTS_FOLDER), { recursive: true });
    fs.writeFileSync(path.join(cwd, REPORTS_FOLDER, '.gitignore'), '*\n', { flag: 'wx' });
  } catch {
    // It is there already, or the gate will say why it cannot write its report.
  }
}

/** Changes whenever the file is written. Undefined for anything but a file. */
function stampOf(file: string): string | undefined {
  try {
    const stats = fs.statSync(file, { bigint: true });
    return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : undefined;
  } catch {
    return undefined;
  }
}

function stampReports(cwd: string, junit: string): Map<string, string> {
  const tree = treeAt(cwd);
  const stamps = new Map<string, string>();
  for (const match of expandGlob(tree, path.relative(cwd, path.resolve(cwd, junit)))) {
    const isFolder = tree.list(match).length > 0;
    for (const name of isFolder ? expandGlob(tree, `${match}/**/*.xml`) : [match]) {
      const file = path.resolve(cwd, name);
      const stamp = stampOf(file);
      if (stamp) stamps.set(file, stamp);
    }
  }
  return stamps;
}

/** Gradle skips tests whose inputs and results are unchanged. Without the results it runs them, or takes them from its cache. */
const isGradles = (file: string, command: string) =>
  /\/TEST-[^/]*\.xml$/.test(file) && (file.includes('/build/test-results/') || /\bgradlew?\b/.test(command));

/**
 * Call it before a gate runs, and what it returns afterwards: that reads only the reports written in between.
 * `junit` is a file, a folder or a glob. Other old reports than Gradle's stay, since they may be the user's.
 */
export function expectReport(cwd: string, junit: string, command: string): () => Promise<TestReport | undefined> {
  if (junit.startsWith(`${REPORTS_FOLDER}/`)) prepareFolder(cwd);
  const stale = stampReports(cwd, junit);
  for (const file of stale.keys()) if (isGradles(file, command)) quietly(() => fs.rmSync(file));
  return async () => {
    const fresh = [...stampReports(cwd, junit)].filter(([file, stamp]) => stale.get(file) !== stamp);
    const size = fresh.reduce((sum, [file]) => sum + fs.statSync(file).size, 0);
    if (size > INPUT_LIMITS.junit.bytes) return undefined;
    const opener = (file: string) => () => fs.createReadStream(file, 'utf8');
    return parseJunit(
      fresh.map(([file]) => opener(file)),
      cwd,
    );
  };
}
