// Finds the linters and type checkers that a project names, and that this machine does without.
import { type GateResult, isGreen, isTestGate } from './gate.ts';

const NOT_FOUND = 127;
/** How make, Python, cargo, uv and Poetry say so. They have exit codes of their own. */
const NO_SUCH_TOOL =
  /^g?make\b.*\] Error 127$|python[\d.]*: No module named \w+$|^error: (?:no such command: |'cargo-\w+' is not installed|Failed to spawn: )|^Command not found: /m;

export const isDispensable = (gateName: string): boolean => ['lint', 'typecheck'].includes(gateName);

export const lacksTool = ({ status, exitCode, output = '' }: GateResult): boolean =>
  status === 'fail' && (exitCode === NOT_FOUND || NO_SUCH_TOOL.test(output));

/** Where the tests fail too, it is more likely that no dependency has been installed yet. */
export const withoutTheirTool = (results: readonly GateResult[]): GateResult[] =>
  results.filter(isTestGate).every(isGreen)
    ? results.filter((result) => isDispensable(result.name) && lacksTool(result))
    : [];
