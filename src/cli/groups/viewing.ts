import type { Command } from 'commander';
import { examples, lazy, prdOption } from '../context.ts';
import { collect } from '../values.ts';

export function addViewingCommands(program: Command): void {
  program
    .command('status')
    .description('show each story, and where the run is')
    .addOption(prdOption())
    .addHelpText('after', examples('ralph status', 'ralph -p myapp status', 'ralph status --json'))
    .action(lazy(async () => (await import('../commands/status.ts')).showStatus));

  program
    .command('watch')
    .description('follow the run as it happens, with keys to steer it')
    .addHelpText('after', '\nKeys: p pause, c continue, s stop, n leave a note, ↑ ↓ scroll, q leave (the run goes on)')
    .addHelpText('after', examples('ralph watch', 'ralph -p myapp watch'))
    .action(lazy(async () => (await import('../commands/watch.ts')).watch));

  program
    .command('logs')
    .description('print what happened in the latest run, or to one story in any run')
    .argument('[story]', "a story's id")
    .option('-f, --follow', 'go on printing until the run ends')
    .addHelpText('after', examples('ralph logs -f', 'ralph logs US-002', 'ralph logs --json'))
    .action(lazy(async () => (await import('../commands/logs.ts')).logs));

  program
    .command('report')
    .description('show what needs you, and the evidence for each commit')
    .addOption(prdOption())
    .option('--markdown', 'print Markdown, as for a pull request')
    .addHelpText('after', examples('ralph report', 'ralph report --markdown > report.md'))
    .action(lazy(async () => (await import('../commands/report.ts')).showReport));

  program
    .command('serve')
    .description('watch and steer your projects from a web page, made for a phone')
    .option('--listen <address>', 'HOST, HOST:PORT or :PORT (default: 127.0.0.1:7257)')
    .option('--allow-host <name>', "also answer to this name, such as a proxy's (repeatable)", collect)
    .addHelpText('after', examples('ralph serve', 'ralph serve --listen "$(tailscale ip -4)"'))
    .action(lazy(async () => (await import('../commands/serve.ts')).serve));
}
