import type { Command } from 'commander';
import { examples, lazy, prdOption } from '../context.ts';
import { collect, wholeNumber } from '../values.ts';

const commands = () => import('../commands/steer.ts');

/** Returns `ralph story`, which the planning commands add to. */
export function addSteeringCommands(program: Command): Command {
  program.commandsGroup('Steer:');
  program
    .command('pause')
    .description('let the current iteration finish, then wait')
    .addHelpText('after', examples('ralph pause'))
    .action(lazy(async () => (await commands()).pause));
  program
    .command('continue')
    .description('go on after a pause, or try a waiting engine now')
    .addHelpText('after', examples('ralph continue'))
    .action(lazy(async () => (await commands()).goOn));
  program
    .command('stop')
    .description('end the run after the current iteration')
    .option('--now', 'end the agent too; its work is kept')
    .addHelpText('after', examples('ralph stop', 'ralph stop --now'))
    .action(lazy(async () => (await commands()).stop));
  program
    .command('say')
    .description('leave a note for the prompts that follow')
    .argument('<text...>')
    .option('--remove', 'remove the note that has these words')
    .addOption(prdOption())
    .addHelpText('after', examples('ralph say "Prefer the helper in src/http.ts"', 'ralph say --remove "the helper"'))
    .action(lazy(async () => (await commands()).say));

  const story = program
    .command('story')
    .description('add, finish, retry, skip, fix, reject or split a story, also during a run')
    .addHelpText('after', examples('ralph story retry US-003 "Use the test key in .env"', 'ralph story skip US-004'));
  const action = (usage: string, description: string, example: string) =>
    story.command(usage).description(description).addOption(prdOption()).addHelpText('after', examples(example));
  action(
    'add <title...>',
    'append a story to the plan',
    'ralph story add "Export as CSV" --criterion "Has a header row"',
  )
    .option('--description <text>', 'what the story is about')
    .option('--criterion <text>', 'an acceptance criterion (repeatable)', collect)
    .option('--depends-on <id>', 'a story that must be done first (repeatable)', collect)
    .option('--verify <command>', 'a command that must pass for this story (repeatable)', collect)
    .option('--priority <n>', 'lower goes first (default: last)', wholeNumber(0))
    .action(lazy(async () => (await commands()).add));
  action('done <id>', 'mark a story done, on your word', 'ralph story done US-002').action(
    lazy(async () => (await commands()).done),
  );
  action(
    'retry <id> [note...]',
    'give a story new attempts, with a note for its agent; this also approves a story that an agent added',
    'ralph story retry US-003 "Use the test key in .env"',
  )
    .option(
      '--allow <file>',
      'let the story change this gate file, or commit this large or secret file (repeatable)',
      collect,
    )
    .action(lazy(async () => (await commands()).retry));
  action('skip <id>', 'leave a story out, until you retry it', 'ralph story skip US-004').action(
    lazy(async () => (await commands()).skip),
  );
  action(
    'fix <id> <request...>',
    'have a landed story mended, in a new commit on top',
    'ralph story fix US-002 "Sort the rows by date"',
  ).action(lazy(async () => (await commands()).fix));
  action(
    'reject <id> <reason...>',
    'revert all of a story in a new commit, and reopen it with your reason',
    'ralph story reject US-002 "Use the shared writer"',
  ).action(lazy(async () => (await commands()).reject));
  story
    .command('apply <edit>')
    .description('merge an edit of the plan that was kept aside; `ralph report` names it')
    .addHelpText('after', examples('ralph story apply mjq3k2a1-Xb7fQz'))
    .action(lazy(async () => (await commands()).apply));
  return story;
}
