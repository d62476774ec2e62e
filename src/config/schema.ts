import * as z from 'zod/mini';
import {
  about,
  choice,
  count,
  dollars,
  duration,
  either,
  flag,
  list,
  named,
  percentage,
  section,
  sentence,
  text,
} from './fields.ts';

const command = either(
  text('a shell command'),
  section({
    run: text('a shell command').check(z.describe('The command.')),
    junit: about('A JUnit XML report that the command writes, so that Ralph can follow single tests.', text()),
    paths: about('Globs of the files that it concerns. Other stories skip it. Default: all.', list(text())),
  }),
);

const engine = section({
  command: about('The executable, in place of the usual one.', text()),
  args: about('Extra arguments, one per item.', list(text())),
  env: about(
    'Extra environment variables. A value such as $NAME is taken from the environment.',
    named(text(), 'a mapping of names to values'),
  ),
});

const when = () => choice('auto', 'always', 'never');

const notifyTarget = section({
  ntfy: about('An ntfy topic, or its full address.', text()),
  webhook: about('An address to post JSON to.', text()),
  command: about('A shell command to run.', text()),
  format: about(
    "The shape of a webhook's JSON. Default: guessed from its address.",
    choice('json', 'slack', 'discord'),
  ),
  on: about('The events to send. Default: all.', list(choice('finish', 'block', 'limit', 'failure'))),
}).check(
  z.refine(
    ({ ntfy, webhook, command }) => [ntfy, webhook, command].filter(Boolean).length === 1,
    'a target with exactly one of ntfy, webhook and command',
  ),
);

/** A config file. The JSON Schema and the reference manual are generated from this. */
export const configSchema = section({
  project: about(
    'What the project is.',
    either(
      text(),
      section({
        name: about('The name shown in status, reports and notifications.', text()),
        language: about('The main language, for readers of this file.', text()),
        framework: about('The framework, for readers of this file.', text()),
        description: about('What the project does, for readers of this file.', text()),
      }),
    ),
  ),
  engine: about('The agent CLI. Default: the first one installed, trying claude first.', text("an engine's name")),
  model: about("The model. Default: the engine's own.", text()),
  engine_command: about('A shell command to use as the agent. It gets the prompt on stdin.', text('a shell command')),
  fallback: about('Engines to turn to at a usage limit or a failure, in order, as ENGINE[:MODEL].', list(text())),
  escalate: about('Stronger agents, as ENGINE[:MODEL]. Each failed attempt moves a story to the next.', list(text())),
  last_attempt: about("The ENGINE[:MODEL] for a story's last attempt.", text()),
  engines: about('How to start each engine, by its name.', named(engine, 'a mapping of engine names to settings')),
  commands: about(
    'The gates, by name: commands that must exit 0 before a story lands. lint, typecheck, test and build run first, in that order. An empty one is left out. Default: detected.',
    named(command, 'a mapping of names to commands, such as `test: npm test`'),
  ),
  rules: about('Standing instructions that every prompt carries.', list(sentence())),
  boundaries: about(
    'What agents may not do.',
    section({ never_touch: about('Globs of files that are restored if an agent changes them.', list(text())) }),
  ),
  tests: about('Globs of test files, beyond the usual names. Weakening one needs a review.', list(text())),
  review: about(
    'When a second agent reviews a story. Default: auto, which reviews where the evidence is thin.',
    either(
      when(),
      section({
        when: about('When to review. Default: auto.', when()),
        engine: about('The reviewer, as ENGINE[:MODEL]. Default: the engine in use.', text()),
      }),
    ),
  ),
  proof: about(
    "What to do where a story's tests do not show that it works. Default: auto, which asks for tests, then for a review.",
    choice('auto', 'require', 'off'),
  ),
  app: about(
    'The app that a browser looks at.',
    section({
      start: about('The command that starts it. It gets a free port as PORT.', text('a shell command')),
      url: about('Its address, where it ignores PORT. Default: http://localhost:$PORT.', text('an address')),
      timeout: about('How long it may take to start, and a check to run. Default: 1m.', duration()),
    }),
  ),
  commit_template: about(
    "The subject of a story's commit, with {id}, {title} and {type}. Further lines, such as a sign-off, are added to the message. Default: as the repository's recent subjects.",
    text(),
  ),
  prd: about('The plan. Default: found in the usual places.', text('a path')),
  progress: about('The progress file. Default: progress.txt beside the plan.', text('a path')),
  prompt_file: about('Your own instructions. Default: PROMPT.md beside the plan, if there is one.', text('a path')),
  pick: about('Who chooses the next story. Default: priority.', choice('priority', 'agent')),
  allow_red: about('Carry on past a gate that has never been green. Default: false.', flag()),
  auto_commit: about('Commit each verified story. Default: true for a plan.', flag()),
  max_retries: about('Attempts per story. Default: 3, or one for each step of the ladder.', count()),
  max_iterations: about('Iterations per run. Default: open stories times attempts, or 50 for a loop.', count()),
  timeout: about('How long one agent may run. Default: 2h.', duration()),
  idle_timeout: about('How long an agent may stay silent. Default: 20m.', duration()),
  gate_timeout: about('How long one gate may run. Default: 30m.', duration()),
  max_cost: about('Start no new iteration once a run has cost this many US dollars.', dollars()),
  max_time: about('Start no new iteration once a run has lasted this long.', duration()),
  reserve: about('The share of each quota window to leave unused, such as 30%.', percentage()),
  parallel: about('How many stories run at once, each in its own worktree. Default: 1.', count()),
  parallel_gates: about('How many gates run at once in a parallel run. Default: one for each story.', count()),
  worktree: about('Work in a separate worktree and leave this checkout alone. Default: false.', flag()),
  setup: about('A command that prepares a fresh worktree, such as `npm ci`.', text('a shell command')),
  copy: about('Git-ignored files to copy into a fresh worktree, such as .env.', list(text())),
  sandbox: about(
    'Confine agents and gates. Default: false.',
    either(
      flag(),
      section({
        enabled: about('Whether runs use the sandbox without --sandbox. Default: false.', flag()),
        writable: about('Further paths that may be written.', list(text())),
        hidden: about('Further paths that may not be read.', list(text())),
      }),
    ),
  ),
  notify: about('Where to send notifications: one target, or a list.', list(notifyTarget)),
  forge: about(
    'Where issues and pull requests are. gitea is Forgejo too. Default: told from the remote.',
    choice('github', 'gitea'),
  ),
  host: about("The ssh host that commands run on. Read from the user's config only.", text()),
});

export type ConfigFile = z.output<typeof configSchema>;
