import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { examples } from './context.ts';
import { addPlanningCommands } from './groups/planning.ts';
import { addRemoteCommands } from './groups/remote.ts';
import { addRunningCommands } from './groups/running.ts';
import { addSteeringCommands } from './groups/steering.ts';
import { addViewingCommands } from './groups/viewing.ts';

/** Declares every command. Their code is loaded only when one is used, which keeps start-up quick. */
export function createProgram(): Command {
  const program = new Command('ralph')
    .description('Runs coding agents unattended through a plan of stories, and verifies each one before it commits.')
    .version(manifest.version)
    .option('-p, --project <name>', 'work on a registered project, from any folder')
    .option('--host <host>', 'run this command on another machine, through ssh ("local": on this one)')
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('after', examples('ralph demo', 'ralph init', 'ralph run', 'ralph report'))
    .exitOverride();

  addRunningCommands(program);
  addViewingCommands(program);
  const story = addSteeringCommands(program);
  addPlanningCommands(program, story);
  addRemoteCommands(program);
  return program;
}
