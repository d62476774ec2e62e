import type { Command, Option } from 'commander';

export interface Flag {
  names: string[];
  description: string;
  takesValue: boolean;
  /** Without any, a value completes as a file. */
  choices: readonly string[];
}

/** What may follow one command. */
export interface Level {
  /** Such as `ralph prd create`. */
  path: string;
  /** Its subcommands, or the choices of its argument. Without any, files. */
  words: { name: string; description: string }[];
  flags: Flag[];
}

/** Every command under `command`. `values` gives the choices of flags that do not declare their own. */
export function levelsOf(command: Command, values: Record<string, readonly string[]>, path = command.name()): Level[] {
  const help = command.createHelp();
  const subcommands = help.visibleCommands(command).filter((each) => command.commands.includes(each));
  const flagOf = ({ short, long, description, required, argChoices }: Option): Flag => ({
    names: [short, long].filter((name) => name !== undefined),
    description,
    takesValue: required,
    choices: argChoices ?? values[long ?? ''] ?? [],
  });
  const level = {
    path,
    words: [
      ...subcommands.map((each) => ({ name: each.name(), description: help.subcommandDescription(each) })),
      ...(command.registeredArguments[0]?.argChoices ?? []).map((name) => ({ name, description: '' })),
    ],
    flags: [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)].map(flagOf),
  };
  return [level, ...subcommands.flatMap((each) => levelsOf(each, values, `${path} ${each.name()}`))];
}

/** Each flag that takes a value, as `ralph run --engine`, with its choices. */
export const valueFlagsOf = (levels: Level[]): { keys: string[]; choices: readonly string[] }[] =>
  levels.flatMap(({ path, flags }) =>
    flags
      .filter(({ takesValue }) => takesValue)
      .map(({ names, choices }) => ({ keys: names.map((name) => `${path} ${name}`), choices })),
  );
