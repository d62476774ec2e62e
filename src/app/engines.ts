import { type EngineChoice, engineLabel, parseEngineChoice } from '../core/agent.ts';
import type { Config } from '../core/config.ts';
import { RalphError, usageError } from '../core/errors.ts';
import { ownChoice } from '../core/ladder.ts';
import type { RunOptions } from '../core/settings.ts';
import type { RunStart } from '../core/state.ts';
import { listOf, plural } from '../core/text.ts';
import { billingOf, type EngineSetup, engineNamed, engineNames, isInstalled } from '../engines/index.ts';

export { engineNames };

type EngineOptions = Pick<RunOptions, 'engine' | 'engineCommand' | 'model' | 'fallback'>;

export interface ChosenEngines {
  /** The first choice, then the fallbacks. */
  engines: [EngineChoice, ...EngineChoice[]];
  /** Why the first choice, where no flag says so. */
  reason?: string;
}

/** A value such as `$NAME` is that variable's, so that no key has to be written into the config. */
function expanded(env: Record<string, string>): Record<string, string> {
  const entries = Object.entries(env).flatMap(([name, typed]) => {
    const variable = /^\$\{?([A-Za-z_]\w*)\}?$/.exec(typed)?.[1];
    const value = variable ? process.env[variable] : typed;
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}

/** How to start the engine `name`. */
export function engineSetup(config: Config, options: EngineOptions, name: string): EngineSetup {
  const line = options.engineCommand ?? config.defaults.engineCommand;
  const takesLine = name === 'command' || (name === 'acp' && options.engine === 'acp');
  const own = config.engines[name];
  return {
    ...own,
    ...(own?.env && { env: expanded(own.env) }),
    ...(takesLine && line !== undefined && { command: line }),
  };
}

/** `ENGINE[:MODEL]`, of an engine that exists. */
export function checkedChoice(label: string): EngineChoice {
  const choice = parseEngineChoice(label);
  engineNamed(choice.name);
  return choice;
}

/** `options` are the user's flags, which win over the config. */
export function chooseEngines(config: Config, options: EngineOptions): ChosenEngines {
  const { defaults } = config;
  const named = ({ engine, engineCommand }: EngineOptions) =>
    engineCommand !== undefined && engine !== 'acp' ? 'command' : engine;
  const installed = () => engineNames.find((name) => isInstalled(name, engineSetup(config, options, name)));
  const [flagged, configured] = [named(options), named(defaults)];
  const first = checkedChoice(flagged ?? configured ?? installed() ?? 'claude');
  // The config's model belongs to the config's engine.
  const inherits = flagged === undefined || configured === undefined || flagged === configured;
  const model = options.model ?? first.model ?? (inherits ? defaults.model : undefined);
  const reason = configured ? 'from the config' : 'the first one installed';
  return {
    engines: [{ name: first.name, model }, ...(options.fallback ?? defaults.fallback ?? []).map(checkedChoice)],
    reason: flagged ? undefined : reason,
  };
}

/** Throws unless one of `choices` is installed. */
export function requireEngine(config: Config, options: EngineOptions, choices: ChosenEngines['engines']): void {
  if (choices.some(({ name }) => isInstalled(name, engineSetup(config, options, name)))) return;
  const { name, executable, installHint } = engineNamed(choices[0].name);
  const command = engineSetup(config, options, name).command ?? executable;
  const message = command
    ? `${name} is not installed${command === name ? '' : `: ${command} was not found`}.`
    : `The ${name} engine has no command.`;
  throw new RalphError('engine', message, { next: `${installHint}\nOr choose another agent with --engine.` });
}

/** The names of all the engines that a run may call. */
function enginesOf({ settings, stories }: Pick<RunStart, 'settings' | 'stories'>): string[] {
  const { engines, ladder = [], reviewer, review, lastAttemptEngine, source } = settings;
  const own = stories.map((story) => story.state === 'open' && ownChoice(settings, story));
  const choices = [
    ...engines,
    ...ladder,
    ...own,
    review !== 'never' && reviewer,
    source !== 'prompt' && lastAttemptEngine,
  ];
  return [...new Set(choices.flatMap((choice) => (choice ? choice.name : [])))];
}

export function requireCostReports(run: Pick<RunStart, 'settings' | 'stories'>): void {
  const silent = enginesOf(run).find((name) => !engineNamed(name).reportsCost);
  if (run.settings.maxCostUsd === undefined || !silent) return;
  const able = engineNames.filter((name) => engineNamed(name).reportsCost).join(', ');
  throw usageError(
    `--max-cost cannot hold, because the ${silent} engine reports no cost.`,
    `Limit the run with --max-time or --max-iterations in place of --max-cost (max_cost in the config). Or use only these, also as a fallback, a step of the ladder, the reviewer and a story's own: ${able}.`,
  );
}

/** A sentence for each engine of the run of which Ralph can tell. */
export async function whatPays(config: Config, start: RunStart): Promise<string[]> {
  const all = enginesOf(start).map((name) => billingOf(name, engineSetup(config, start.options, name)));
  return (await Promise.all(all)).flatMap(({ text }) => text ?? []);
}

/** What would keep a story from the engine that is meant for it. */
export function adviceOnLadder(config: Config, start: RunStart): string[] {
  const { settings, options, stories } = start;
  const { ladder = [], lastAttemptEngine, maxAttempts, engines } = settings;
  const unreached = ladder.slice(Math.max(0, maxAttempts - (lastAttemptEngine ? 2 : 1))).map(engineLabel);
  const unknown = stories.filter((story) => story.state === 'open' && story.engine && !ownChoice(settings, story));
  // A fleet's engines are on its workers.
  const missing = (options.temporal ? [] : enginesOf(start)).filter(
    (name) => !engines.some((one) => one.name === name) && !isInstalled(name, engineSetup(config, options, name)),
  );
  return [
    unreached.length > 0 &&
      `With ${plural(maxAttempts, 'attempt')}, no story gets as far as ${listOf(unreached)}. Raise --max-attempts.`,
    unknown.length > 0 &&
      `Ralph knows no such engine, so the run's own works on: ${listOf(unknown.map(({ id, engine }) => `${id} (${engine})`))}. Choose from: ${engineNames.join(', ')}.`,
    ...missing.map(
      (name) => `${name} is not installed, so another engine will do its part. ${engineNamed(name).installHint}`,
    ),
  ].filter((text) => text !== false);
}
