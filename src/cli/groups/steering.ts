import type { Command } from 'commander';

export function addSteeringCommands(program: Command): Command {
  return program.command('story');
}
