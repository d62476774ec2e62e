import { type Command, Option } from 'commander';
import { examples, lazy, prdOption } from '../context.ts';
import { collect, dollars, duration, issueNumbers, percentage, text, timeOfDay, wholeNumber } from '../values.ts';

const verifyOption = () => new Option('--verify-command <command>', 'one more gate (repeatable)').argParser(collect);

const gateTimeoutOption = () =>
  new Option('--gate-timeout <duration>', 'for one gate (default: 30m)').argParser(duration);

function withRunOptions(command: Command): Command {
  return command
    .optionsGroup('What to work on:')
    .addOption(prdOption().argParser(text))
    .option('--progress <file>', 'the progress file (default: beside the plan)', text)
    .option('--prompt-file <file>', 'your own prompt, reread each iteration (default: PROMPT.md beside the plan)', text)
    .addOption(
      new Option('--pick <who>', 'who picks the next story (default: priority)').choices(['priority', 'agent']),
    )
    .option('--resume', "keep the last run's settings, and continue its last conversation")
    .option('--dry-run', 'print the next prompt, and change nothing')

    .optionsGroup('The agent:')
    .option(
      '--engine <name>',
      'claude, amp, opencode, kiro, codex, gemini, copilot, pi, cursor or acp (default: the first installed)',
      text,
    )
    .option('--tool <name>', 'the same as --engine', text)
    .option('--engine-command <command>', 'any other agent: prompt on stdin, final message on stdout', text)
    .option('--model <model>', "the model, by the engine's name for it", text)
    .option('--fallback <engine[:model]>', 'used while the first choice cannot serve (repeatable)', collect)
    .option(
      '--escalate <engine[:model]>',
      'takes over a story after a failed attempt (repeatable, as a ladder)',
      collect,
    )
    .option('--sandbox', 'confine agents, gates and commit hooks with bubblewrap')
    .option('--no-sandbox', 'do not, whatever the config says')

    .optionsGroup('What counts as done:')
    .addOption(verifyOption())
    .addOption(
      new Option('--review <when>', 'when a second agent reviews a story (default: auto)').choices([
        'auto',
        'always',
        'never',
      ]),
    )
    .addOption(
      new Option('--proof <mode>', "what to do where a story's tests do not show it (default: auto)").choices([
        'auto',
        'require',
        'off',
      ]),
    )
    .option('--allow-red', 'let a gate that has never passed stay red until the end')

    .optionsGroup('Limits:')
    .option('--max-iterations <n>', 'agents to start (default: open stories x attempts; 50 for a loop)', wholeNumber(1))
    .option('--max-attempts <n>', 'attempts for each story (default: 3)', wholeNumber(1))
    .option('--max-cost <dollars>', 'start nothing new once this is spent', dollars)
    .option('--max-time <duration>', 'start nothing new after this long', duration)
    .option('--until <hh:mm>', 'start nothing new after this time of day', timeOfDay)
    .option('--reserve <percent>', 'leave this much of each quota window for yourself', percentage)
    .option('--timeout <duration>', 'for one agent (default: 2h)', duration)
    .option('--idle-timeout <duration>', 'for an agent that is silent (default: 20m)', duration)
    .addOption(gateTimeoutOption())

    .optionsGroup('Where:')
    .option(
      '--branch <name>',
      "the branch to work on (default: the plan's, else the current one or ralph/<name>)",
      text,
    )
    .option('--auto-commit', 'commit verified work (the default with a plan or a task)')
    .option('--no-auto-commit', 'leave the work uncommitted')
    .option('--worktree', 'work in a worktree, and leave this checkout alone')
    .option('--parallel <n>', 'work on this many stories at once, each in a worktree', wholeNumber(1))
    .option('--detach', 'go on in the background, in tmux if it is installed')
    .option('--no-detach', 'stay in the foreground, also with --host');
}

export function addRunningCommands(program: Command): void {
  program.commandsGroup('Run:');
  withRunOptions(program.command('run'))
    .description('work through the plan, or do one task')
    .argument('[n|task...]', 'a number is --max-iterations; words are one story')
    .optionsGroup('From GitHub, Gitea or Forgejo:')
    .option('--issue <number>', 'work on this issue (repeatable)', issueNumbers)
    .option('--label <name>', 'work on the open issues with this label (repeatable)', collect)
    .optionsGroup('On several machines, with the ralph-temporal add-on:')
    .option('--temporal <address>', 'the Temporal server whose workers do the work (default: TEMPORAL_ADDRESS)', text)
    .option('--remote <url>', 'the git remote that the workers share; the branch is pushed there', text)
    .addHelpText(
      'after',
      examples('ralph run', 'ralph run --until 07:00 --reserve 30% --detach', 'ralph run "Fix the login redirect"'),
    )
    .action(lazy(async () => (await import('../commands/run.ts')).runPlan));

  withRunOptions(program.command('loop'))
    .description('repeat one prompt until a command passes, or the agent gives its promise')
    .argument('[prompt...]')
    .optionsGroup('What counts as done:')
    .option('--completion-promise <text>', 'end when the agent says <promise>TEXT</promise>', text)
    .addHelpText(
      'after',
      examples(
        'ralph loop "Fix the failing tests" --verify-command "npm test"',
        'ralph loop "Move to the new API" --completion-promise MOVED',
        'ralph loop --prompt-file PROMPT.md --max-iterations 10',
      ),
    )
    .action(lazy(async () => (await import('../commands/run.ts')).runLoop));

  program
    .command('check')
    .description('run the gates once, on the files as they are')
    .addOption(prdOption())
    .addOption(verifyOption())
    .addOption(gateTimeoutOption())
    .addHelpText('after', examples('ralph check'))
    .action(lazy(async () => (await import('../commands/check.ts')).runChecks));

  program
    .command('prove')
    .description('test the tests: do they fail without the work, run it, and notice when it is broken?')
    .argument('[range]', 'the work (default: what the default branch does not have, and what is uncommitted)')
    .option('--refactoring', 'no behaviour has changed, so try the existing tests')
    .option('--test-command <command>', "how to run the tests (default: the project's gates)", text)
    .option('--markdown', 'print Markdown, for a pull request')
    .addOption(gateTimeoutOption())
    .option('--sandbox', 'confine the tests with bubblewrap')
    .addHelpText('after', examples('ralph prove', 'ralph prove HEAD', 'ralph prove main..feature --markdown'))
    .action(lazy(async () => (await import('../commands/prove.ts')).prove));

  program
    .command('look')
    .description('start the app, and check the uncommitted work in a browser as a run would')
    .argument('[checks...]', 'the files of new browser checks')
    .option('--sandbox', 'confine the app and the browser with bubblewrap')
    .addHelpText('after', examples('ralph look', 'ralph look checks/add-task.mjs'))
    .action(lazy(async () => (await import('../commands/look.ts')).look));

  program
    .command('audit')
    .description("run the gates again on each story's commit, in a throwaway worktree")
    .argument('[range]', 'the commits (default: those that the default branch does not have)')
    .addOption(prdOption())
    .addOption(verifyOption())
    .addOption(gateTimeoutOption())
    .option('--sandbox', 'confine the gates with bubblewrap')
    .addHelpText('after', examples('ralph audit', 'ralph audit origin/main..HEAD'))
    .action(lazy(async () => (await import('../commands/audit.ts')).auditCommits));

  program
    .command('demo')
    .description('see the loop at work on a small project, with a scripted agent')
    .option('--engine <name>', 'use this real agent instead', text)
    .option('--model <model>', "that agent's model", text)
    .addHelpText('after', examples('ralph demo', 'ralph demo --engine claude'))
    .action(lazy(async () => (await import('../commands/demo.ts')).demo));
}
