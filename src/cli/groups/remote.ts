import type { Command } from 'commander';
import { examples, lazy, prdOption } from '../context.ts';

export function addRemoteCommands(program: Command): void {
  program.commandsGroup('Publish and organise:');
  program
    .command('pr')
    .description("push the run's branch and open a draft pull request, with the report as its body")
    .addOption(prdOption())
    .option('--base <branch>', 'the branch to merge into (default: the default branch)')
    .option('--remote <name>', 'where to push (default: origin)')
    .option('--title <text>', "the title (default: from the branch's name)")
    .option('--dry-run', 'print the title and the body, and push nothing')
    .addHelpText('after', examples('ralph pr', 'ralph pr --base develop --title "Add task priorities"'))
    .action(lazy(async () => (await import('../commands/pr.ts')).pr));

  const load = () => import('../commands/projects.ts');
  const projects = program
    .command('projects')
    .description('list the projects that -p knows, or add or remove one')
    .addHelpText('after', examples('ralph projects', 'ralph projects add myapp ~/code/myapp', 'ralph -p myapp status'));
  projects
    .command('list', { isDefault: true })
    .description('list them, each with its progress and its run')
    .addHelpText('after', examples('ralph projects list --json'))
    .action(lazy(async () => (await load()).list));
  projects
    .command('add')
    .description('register a project')
    .argument('[name]', "what to call it (default: its folder's name)")
    .argument('[folder]', 'where it is (default: here)')
    .addHelpText('after', examples('ralph projects add myapp ~/code/myapp'))
    .action(lazy(async () => (await load()).add));
  projects
    .command('remove')
    .description('forget a project; its files stay')
    .argument('<name>')
    .addHelpText('after', examples('ralph projects remove myapp'))
    .action(lazy(async () => (await load()).remove));
}
