import fs from 'node:fs';
import path from 'node:path';
import { engineNamed } from '../../engines/index.ts';
import { detectProject, findWeakenings, isTestPath } from '../../gates/index.ts';
import { changeOf, traceGate } from '../../gates/trace/index.ts';
import type { Inspector } from '../../loop/ports.ts';
import { parsePlan, readEdits } from '../../plan/index.ts';
import { matches } from '../workspace/globs.ts';

export const inspector: Inspector = {
  parsePlan,
  readEdits,
  traceGate: (command, read, list) => traceGate(command, { read, list }).files,
  testsNamedBy: (command, read, list) => traceGate(command, { read, list }).tests,
  restoreGateFile: (file, before, after) =>
    changeOf(file, { read: () => before, list: () => [] }, { read: () => after, list: () => [] })?.restored,
  isTestPath,
  findWeakenings,
  matches,
  detectGates: (root) => detectProject(root).gates,
  readsAgentsFile: (engine, root) =>
    engineNamed(engine).readsAgentsFile((name) => fs.existsSync(path.join(root, name))),
};
