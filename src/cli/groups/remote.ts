import type { Command } from 'commander';
import { examples, lazy, prdOption } from '../context.ts';
import { dollars, duration, text, timeOfDay, wholeNumber } from '../values.ts';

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
    .optionsGroup('Following it:')
    .option('--follow', 'mend it after comments, failed checks and conflicts, until it is merged or closed')
    .option('--once', 'do that for what is there now, and end')
    .option('--interval <duration>', 'how often to look (default: 15s)', duration)
    .option('--detach', 'follow it in the background')
    .option('--no-detach', 'stay in the foreground, also with --host')
    .optionsGroup("Its agents (default: as in the branch's last run):")
    .option('--engine <name>', 'the agent CLI', text)
    .option('--engine-command <command>', 'any other agent: prompt on stdin, final message on stdout', text)
    .option('--model <model>', "the model, by the engine's name for it", text)
    .option('--max-attempts <n>', 'attempts for each fix, and fixes for each check', wholeNumber(1))
    .option('--max-iterations <n>', 'agents to start in all', wholeNumber(1))
    .option('--max-cost <dollars>', 'start nothing new once this is spent in all', dollars)
    .option('--max-time <duration>', 'end after this long', duration)
    .option('--until <hh:mm>', 'end at this time of day', timeOfDay)
    .addHelpText(
      'after',
      examples(
        'ralph pr',
        'ralph pr --base develop --title "Add task priorities"',
        'ralph pr --follow --detach --max-cost 10',
      ),
    )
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
