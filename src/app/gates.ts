import type { Config } from '../core/config.ts';
import type { Gate } from '../core/gate.ts';
import type { Plan } from '../core/plan.ts';
import { detectProject } from '../gates/index.ts';

/** Each command once, under a name of its own. */
function distinct(gates: readonly Gate[]): Gate[] {
  const kept: Gate[] = [];
  for (const gate of gates) {
    if (kept.some(({ command }) => command === gate.command)) continue;
    let name = gate.name;
    for (let count = 2; kept.some((other) => other.name === name); count++) name = `${gate.name}-${count}`;
    kept.push({ ...gate, name });
  }
  return kept;
}

export const flagGates = (commands: readonly string[] = []): Gate[] =>
  distinct(commands.map((command) => ({ name: 'check', command })));

/** What every story has to pass: the config's gates or else the detected ones, the plan's, then `--verify-command`. */
export const projectGates = (root: string, config: Config, plan?: Plan, commands?: readonly string[]): Gate[] =>
  distinct([...(config.gates ?? detectProject(root).gates), ...(plan?.gates ?? []), ...flagGates(commands)]);
