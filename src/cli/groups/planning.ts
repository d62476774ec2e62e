import { Argument, type Command } from 'commander';
import { examples, lazy, prdOption } from '../context.ts';

const drafting = () => import('../commands/drafting.ts');
const completion = () => import('../commands/completion.ts');

const withAgent = (command: Command, yes: string): Command =>
  command
    .option('-y, --yes', yes)
    .option('--engine <name>', 'the agent CLI (default: the first one installed)')
    .option('--engine-command <command>', 'a shell command to use as the agent')
    .option('--model <model>', "the model (default: the engine's own)");

export function addPlanningCommands(program: Command, story: Command): void {
  program.commandsGroup('Set up and plan:');
  withAgent(program.command('init'), 'ask nothing: try the gates and commit the files')
    .summary('set a project up')
    .description(
      "Detects the project's gates, writes a config and an AGENTS.md, and installs the skills. It keeps your edits.",
    )
    .argument('[dir]', "the project's folder (default: this project)")
    .option('--no-agent', 'never ask an agent about what cannot be detected')
    .option('--workflow', 'also write a workflow that runs `ralph prove` and `ralph audit` on pull requests')
    .addHelpText('after', examples('ralph init', 'ralph init packages/api --no-agent --yes'))
    .action(lazy(async () => (await import('../commands/init.ts')).init));
  addPrdCommands(program);
  addSetupCommands(program);

  withAgent(story.command('split'), 'take the parts without asking')
    .summary('have an agent cut a story into smaller ones')
    .description('Has an agent cut a story into smaller ones. It is told why the attempts failed.')
    .argument('<id>', "the story's id")
    .argument('[advice...]', 'how to cut it')
    .addOption(prdOption())
    .addHelpText('after', examples('ralph story split US-003', 'ralph story split US-003 "do the migration first"'))
    .action(lazy(async () => (await drafting()).storySplit));
}

function addPrdCommands(program: Command): void {
  const prd = program
    .command('prd')
    .description('write, convert, list and check plans')
    .addHelpText(
      'after',
      examples('ralph prd create auth "Add password login"', 'ralph prd convert tasks/prd-auth.md'),
    );

  withAgent(prd.command('create'), 'take the suggested answers, and record them as assumptions')
    .summary('turn an idea into a PRD')
    .description('An agent reads the project, asks a few questions, and writes tasks/prd-NAME.md.')
    .argument('<name>', 'a short name for the feature')
    .argument('[description...]', 'what it should do')
    .addHelpText(
      'after',
      examples(
        'ralph prd create auth "Add email and password login"',
        'ralph prd create export "Export orders as CSV" --yes',
      ),
    )
    .action(lazy(async () => (await drafting()).prdCreate));

  withAgent(prd.command('convert'), 'write the plan without asking')
    .summary('turn a PRD or any notes into a plan')
    .description(
      'An agent sizes and orders the stories, and adds dependencies and verify commands. A plan that is replaced is archived.',
    )
    .argument('<file>', 'a PRD, notes, or a plan to improve')
    .option('-o, --output <file>', 'where to write the plan, as .json or .md (default: prd.json)')
    .option('--no-agent', 'take the stories as they are written')
    .addHelpText(
      'after',
      examples(
        'ralph prd convert tasks/prd-auth.md',
        'ralph prd convert tasks/prd-auth.md --no-agent --output plan.md',
      ),
    )
    .action(lazy(async () => (await drafting()).prdConvert));

  prd
    .command('list')
    .description('list the plans and PRDs here, with their progress')
    .addHelpText('after', examples('ralph prd list'))
    .action(lazy(async () => (await import('../commands/prd-list.ts')).prdList));

  prd
    .command('lint')
    .summary('find what would make a run fail, without a model')
    .description(
      'Finds oversized stories, vague or missing criteria, cycles, unknown dependencies and duplicate ids. Exits 1 if there are any.',
    )
    .argument('[file]', 'the same as --prd')
    .addOption(prdOption())
    .addHelpText('after', examples('ralph prd lint', 'ralph prd lint tasks/prd-auth.md'))
    .action(lazy(async () => (await import('../commands/prd-lint.ts')).prdLint));
}

function addSetupCommands(program: Command): void {
  program
    .command('doctor')
    .summary('check that a run can start here')
    .description(
      'Checks git, the config, the engines, the gates, the plan, tmux and the sandbox. Exits 1 if a run would fail.',
    )
    .addOption(prdOption())
    .addHelpText('after', examples('ralph doctor'))
    .action(lazy(async () => (await import('../commands/doctor.ts')).doctor));

  program
    .command('config')
    .description('show every setting and where it came from')
    .addHelpText('after', examples('ralph config', 'ralph config --json'))
    .action(lazy(async () => (await import('../commands/config.ts')).config));

  program
    .command('add-rule')
    .description('add an instruction that every prompt carries')
    .argument('<text...>', 'the rule')
    .addHelpText('after', examples('ralph add-rule "Use pnpm, never npm"'))
    .action(lazy(async () => (await import('../commands/add-rule.ts')).addRule));

  program
    .command('update-skills')
    .summary("install or update Ralph's skills for agents")
    .description(
      "Installs or updates Ralph's skills in .agents/skills and .claude/skills. A skill that you edited is kept.",
    )
    .option('--global', 'install them in your home folder, for every project')
    .option('--force', 'replace edited skills too, and keep a copy of each')
    .addHelpText('after', examples('ralph update-skills', 'ralph update-skills --global'))
    .action(lazy(async () => (await import('../commands/update-skills.ts')).updateSkills));

  program
    .command('completion')
    .description('print the completion script for a shell')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .addHelpText(
      'after',
      examples(
        'eval "$(ralph completion bash)"',
        'eval "$(ralph completion zsh)"',
        'ralph completion fish > ~/.config/fish/completions/ralph.fish',
      ),
    )
    .action(async (shell: 'bash' | 'zsh' | 'fish') => void process.stdout.write((await completion()).SCRIPTS[shell]));
  program
    .command('__complete [words...]', { hidden: true })
    .action(async (words) => void process.stdout.write((await completion()).complete(program, words)));
}
