import fs from 'node:fs';
import path from 'node:path';
import { findWeakenings, isTestPath } from '../../checks/weakening/find.ts';
import { engineNamed } from '../../engines/index.ts';
import { detectProject, restoreGateFile, testsNamedBy, traceGate } from '../../gates/index.ts';
import type { Inspector } from '../../loop/ports.ts';
import { parsePlan, readEdits } from '../../plan/index.ts';
import { matches } from '../../sys/globs.ts';

export const inspector: Inspector = {
  parsePlan,
  readEdits,
  traceGate,
  testsNamedBy,
  restoreGateFile,
  isTestPath,
  findWeakenings,
  matches,
  detectGates: (root) => detectProject(root).gates,
  readsAgentsFile: (engine, root) =>
    engineNamed(engine).readsAgentsFile((name) => fs.existsSync(path.join(root, name))),
};
