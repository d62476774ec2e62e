import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';

const all = (command) => [
  command,
  ...command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => command.commands.includes(each))
    .flatMap(all),
];

test('every --help has examples', () => {
  const without = all(createProgram()).filter((command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return !/\nExamples:\n.*ralph/.test(help);
  });
  expect(without.map((command) => command.name())).toEqual([]);
});
