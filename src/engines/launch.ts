import os from 'node:os';
import path from 'node:path';
import type { AgentCall } from '../core/agent.ts';
import { shellQuote } from '../core/text.ts';
import type { Confinement } from '../sys/supervise.ts';
import { which } from '../sys/which.ts';
import { ask } from './ask.ts';
import type { Engine, EngineSetup } from './engine.ts';
import type { ErrorReport } from './failures.ts';

export interface CommandLine {
  command: string;
  args: string[];
  env: Record<string, string>;
  sandbox?: Confinement;
}

const executableOf = (engine: Engine, setup: EngineSetup): string =>
  (setup.command || engine.executable).replace(/^~(?=\/)/, () => os.homedir());

/** The program that runs the engine. A relative path in its setup starts from `cwd`. */
export function locate(engine: Engine, setup: EngineSetup, cwd = process.cwd()): string | undefined {
  const executable = executableOf(engine, setup);
  if (executable.trim() === '') return undefined;
  if (engine.isShellLine) return '/bin/sh';
  return which(executable.includes('/') ? path.resolve(cwd, executable) : executable, { ...process.env, ...setup.env });
}

/** How to start a call, or why it cannot be started. */
export async function commandLineOf(
  engine: Engine,
  call: AgentCall,
  setup: EngineSetup,
): Promise<CommandLine | ErrorReport> {
  const { model } = call.engine;
  // OpenCode works in $PWD, wherever it is started.
  const env = { ...setup.env, ...call.env, PWD: call.cwd };
  const command = locate(engine, { ...setup, env }, call.cwd);
  if (!command) return { kind: 'missing', message: describeAbsence(engine, executableOf(engine, setup)) };
  const extra = setup.args ?? [];
  if (engine.isShellLine) {
    const line = [setup.command?.trimEnd(), ...extra.map(shellQuote)].join(' ');
    return {
      command,
      args: ['-c', line],
      env: { ...env, ...(model && { RALPH_MODEL: model }) },
      sandbox: setup.sandbox,
    };
  }
  const help = engine.helpArgs && (await ask(command, engine.helpArgs, env))?.stdout;
  return { command, args: engine.args({ model, resume: call.resume, extra, help }), env, sandbox: setup.sandbox };
}

function describeAbsence(engine: Engine, executable: string): string {
  if (executable.trim() === '') return `The engine "${engine.name}" has no command to run.`;
  return executable.includes('/') ? `${executable} is not an executable file.` : `${executable} was not found on PATH.`;
}
