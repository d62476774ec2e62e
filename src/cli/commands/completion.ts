import type { Command } from 'commander';
import { engineNames } from '../../app/engines.ts';
import { bashScript } from '../completion/bash.ts';
import { fishScript } from '../completion/fish.ts';
import { levelsOf } from '../completion/tree.ts';
import { zshScript } from '../completion/zsh.ts';

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

export function printCompletion(program: Command, shell: keyof typeof SCRIPTS): void {
  const values = { '--engine': engineNames, '--tool': engineNames, '--fallback': engineNames };
  process.stdout.write(SCRIPTS[shell](levelsOf(program, values)));
}
