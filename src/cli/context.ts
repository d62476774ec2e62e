import { type Command, Option } from 'commander';
import type { Project } from '../config/project.ts';
import { printableJson } from '../core/text.ts';

/** What every command is given. */
export interface Invocation<Flags = object> {
  flags: Flags;
  /** The positional arguments, as typed. */
  args: string[];
  /** The whole command line after `ralph`. */
  argv: string[];
  json: boolean;
  /** What `-p` was given. */
  projectName?: string;
  /** The project named by `-p`, else the one that the current folder is in. */
  project(): Promise<Project>;
}

/** A command returns its exit code, or nothing for 0. */
// biome-ignore lint/suspicious/noConfusingVoidType: most commands return nothing
export type Handler<Flags = object> = (invocation: Invocation<Flags>) => Promise<number | void>;

/** An action whose code is loaded when it is used. */
export function lazy<Flags>(load: () => Promise<Handler<Flags>>) {
  return async function (this: Command): Promise<void> {
    const { json = false, project: projectName } = this.optsWithGlobals<{ json?: boolean; project?: string }>();
    const project = async () =>
      projectName === undefined
        ? (await import('../config/project.ts')).openProject()
        : (await import('../app/projects.ts')).openNamedProject(projectName);
    const handler = await load();
    const invocation = { flags: this.opts() as Flags, args: this.args, argv: argvOf(this), json, projectName, project };
    process.exitCode = (await handler(invocation)) ?? 0;
  };
}

function argvOf(command: Command & { rawArgs?: string[] }): string[] {
  return command.parent ? argvOf(command.parent) : (command.rawArgs ?? []);
}

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

export const prdOption = (): Option => new Option('--prd <file>', 'the plan (default: found in the usual places)');

export function printJson(value: unknown): void {
  process.stdout.write(`${printableJson(value, 2)}\n`);
}
