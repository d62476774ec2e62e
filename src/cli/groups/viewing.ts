import type { Command } from 'commander';

export function addViewingCommands(_program: Command): void {}
