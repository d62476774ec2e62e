import type { Command } from 'commander';
import { examples, lazy } from '../context.ts';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('watch and steer your projects from a web page, made for a phone')
    .option('--listen <address>', 'HOST, HOST:PORT or :PORT (default: 127.0.0.1:7257)')
    .option(
      '--allow-host <name>',
      "also answer to this name, such as a proxy's (repeatable)",
      (name, names: string[] = []) => [...names, name],
    )
    .addHelpText('after', examples('ralph serve', 'ralph serve --listen "$(tailscale ip -4)"'))
    .action(lazy(async () => (await import('../commands/serve.ts')).serve));
}
