import os from 'node:os';
import path from 'node:path';
import type { AgentCall } from '../core/agent.ts';
import { shellQuote } from '../core/text.ts';
import { which } from '../sys/which.ts';
import type { Engine, EngineSetup } from './engine.ts';

const executableOf = (engine: Engine, setup: EngineSetup): string =>
  (setup.command || engine.executable).trim().replace(/^~(?=\/)/, () => os.homedir());

export interface Program {
  command: string;
  /** Where the command is the shell: the line that it is to run. */
  line?: string;
}

/** What runs the engine. A relative path in its setup starts from `cwd`. */
export function locate(engine: Engine, setup: EngineSetup, cwd = process.cwd()): Program | undefined {
  const executable = executableOf(engine, setup);
  if (executable === '') return undefined;
  const shell = { command: '/bin/sh', line: setup.command?.trimEnd() };
  if (engine.isShellLine) return shell;
  const name = executable.includes('/') ? path.resolve(cwd, executable) : executable;
  const command = which(name, { ...process.env, ...setup.env });
  if (command) return { command };
  // A program of the user's own may come with its arguments, as in `--engine acp --engine-command 'gemini --acp'`.
  return engine.executable === '' && /\s/.test(executable) ? shell : undefined;
}

export function describeAbsence(engine: Engine, setup: EngineSetup): string {
  const executable = executableOf(engine, setup);
  if (executable === '') return `The engine "${engine.name}" has no command to run.`;
  const absence = executable.includes('/') ? 'is not an executable file' : 'was not found on PATH';
  const advice = /\s-/.test(executable) ? ` Its arguments belong in engines.${engine.name}.args.` : '';
  return `${executable} ${absence}.${advice}`;
}

export function environmentOf(engine: Engine, call: AgentCall, setup: EngineSetup): Record<string, string> {
  const { model } = call.engine;
  // OpenCode works in $PWD, wherever it is started.
  return { ...setup.env, ...call.env, ...(engine.isShellLine && model && { RALPH_MODEL: model }), PWD: call.cwd };
}

export const argumentsFor = ({ line }: Program, args: string[]): string[] =>
  line === undefined ? args : ['-c', [line, ...args.map(shellQuote)].join(' ')];

/** A CLI would run a prompt that starts with `/` or `!` as a command of its own, and never show it to the model. */
export const promptFor = (engine: Engine, prompt: string): string =>
  !engine.isShellLine && /^\s*[/!]/.test(prompt) ? `Your task:\n\n${prompt}` : prompt;
