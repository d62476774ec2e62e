import type { Command } from 'commander';

export function addPlanningCommands(_program: Command, _story: Command): void {}
