import type { GateFile } from '../../core/gate.ts';
import { restoreScripts } from './restore-scripts.ts';
import { restoreTargets } from './restore-targets.ts';

/**
 * Undefined where the protected parts of a gate file are as they were.
 * Otherwise its text with those parts put back, and the other edits kept where they can be told apart.
 */
export function restoreGateFile(file: GateFile, before: string, after: string | undefined): string | undefined {
  if (after === before) return undefined;
  if (after === undefined || !file.parts) return before;
  const change = { path: file.path, parts: file.parts, before, after };
  return /\.jsonc?$/.test(file.path) ? restoreScripts(change) : restoreTargets(change);
}

export interface PartsChange extends Required<GateFile> {
  before: string;
  after: string;
}
