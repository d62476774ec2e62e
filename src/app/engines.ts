import { type EngineChoice, parseEngineChoice } from '../core/agent.ts';
import type { Config } from '../core/config.ts';
import { RalphError, usageError } from '../core/errors.ts';
import type { RunOptions, Settings } from '../core/settings.ts';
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
function enginesOf({ engines, reviewer, review, lastAttemptEngine, source }: Settings): string[] {
  const choices = [...engines, review !== 'never' && reviewer, source !== 'prompt' && lastAttemptEngine];
  return [...new Set(choices.flatMap((choice) => (choice ? choice.name : [])))];
}

export function requireCostReports(settings: Settings): void {
  const silent = enginesOf(settings).find((name) => !engineNamed(name).reportsCost);
  if (settings.maxCostUsd === undefined || !silent) return;
  const able = engineNames.filter((name) => engineNamed(name).reportsCost).join(', ');
  throw usageError(
    `--max-cost cannot hold, because the ${silent} engine reports no cost.`,
    `Limit the run with --max-time or --max-iterations in place of --max-cost (max_cost in the config). Or use only these, also as fallback, reviewer and last_attempt: ${able}.`,
  );
}

/** A sentence for each engine of the run of which Ralph can tell. */
export async function whatPays(config: Config, options: EngineOptions, settings: Settings): Promise<string[]> {
  const all = enginesOf(settings).map((name) => billingOf(name, engineSetup(config, options, name)));
  return (await Promise.all(all)).flatMap(({ text }) => text ?? []);
}
