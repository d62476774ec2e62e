import type { Command } from 'commander';

export function addRunningCommands(_program: Command): void {}
