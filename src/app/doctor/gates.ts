import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../../core/config.ts';
import type { Gate } from '../../core/gate.ts';
import { isDispensable } from '../../core/missing-tools.ts';
import { detectProject, detectSetup } from '../../gates/index.ts';
import { exec } from '../../sys/exec.ts';
import { readJson } from '../../sys/files.ts';
import { checkInput } from '../../sys/input.ts';
import { type Check, checksOn } from './check.ts';

const { ok, warning, problem } = checksOn('gates');

/** Detected gates for which `gates` has nothing. */
export const unusedGates = (gates: Gate[], detected: Gate[]): Gate[] =>
  detected.filter(
    (found) => !gates.some(({ name, command }) => name === found.name || command.includes(found.command)),
  );

/** Looks at the gates without running them, which is what `ralph check` is for. */
export async function checkGates(root: string, config: Config): Promise<Check[]> {
  const detected = detectProject(root).gates;
  const gates = config.gates ?? detected;
  const checks = await Promise.all(gates.map((gate) => checkGate(root, gate, config.gates === undefined)));
  const unused = unusedGates(gates, detected);
  for (const { name, command } of unused) {
    checks.push(
      warning(`The config has no ${name} gate, though the project has one.`, `Add under commands: ${name}: ${command}`),
    );
  }
  if (![...gates, ...unused].some(({ name, command }) => /test|spec/i.test(`${name} ${command}`))) {
    checks.push(
      warning(
        'There is no test gate, so little shows that a story works.',
        'Name one under `commands` in the config, or run: ralph init',
      ),
    );
  }
  if (lacksNodeModules(root))
    checks.push(warning('The dependencies are not installed.', `Run: ${detectSetup(root)?.command ?? 'npm install'}`));
  return checks;
}

async function checkGate(root: string, { name, command }: Gate, isDetected: boolean): Promise<Check> {
  const shell = async (...args: string[]) => (await exec('sh', args, { cwd: root })).code === 0;
  if (!(await shell('-n', '-c', command)))
    return problem(`${name} is not valid shell: ${command}`, 'Correct it in the config.');
  // Only a plain first word is sure to be a program on the present PATH.
  const program = /^[\w./+-]+(?=\s|$)/.exec(command)?.[0];
  if (program && !(await shell('-c', 'command -v "$1"', 'sh', program))) {
    const text = `${name} needs ${program}, which was not found: ${command}`;
    return isDetected && isDispensable(name)
      ? warning(text, `Runs leave it out until you install ${program}.`)
      : problem(text, `Install ${program}, or correct the command in the config.`);
  }
  return ok(`${name}: ${command}${isDetected ? ' (detected)' : ''}`);
}

function lacksNodeModules(root: string): boolean {
  checkInput('manifest', path.join(root, 'package.json'), 'package.json');
  const manifest = readJson<{ dependencies?: object; devDependencies?: object }>(path.join(root, 'package.json'));
  if (Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies }).length === 0) return false;
  for (
    let dir = root;
    !['node_modules', '.pnp.cjs'].some((name) => fs.existsSync(path.join(dir, name)));
    dir = path.dirname(dir)
  ) {
    if (dir === path.dirname(dir)) return true;
  }
  return false;
}
