import { type EngineChoice, parseEngineChoice } from '../core/agent.ts';
import type { Config } from '../core/config.ts';
import { RalphError } from '../core/errors.ts';
import type { RunOptions } from '../core/settings.ts';
import { type EngineSetup, engineNamed, engineNames, isInstalled } from '../engines/index.ts';

export { engineNames };

type EngineOptions = Pick<RunOptions, 'engine' | 'engineCommand' | 'model' | 'fallback'>;

export interface ChosenEngines {
  /** The first choice, then the fallbacks. */
  engines: [EngineChoice, ...EngineChoice[]];
  /** Why the first choice, where no flag says so. */
  reason?: string;
}

/** How to start the engine `name`. */
export function engineSetup(config: Config, options: EngineOptions, name: string): EngineSetup {
  const line = options.engineCommand ?? config.defaults.engineCommand;
  const takesLine = name === 'command' || (name === 'acp' && options.engine === 'acp');
  return { ...config.engines[name], ...(takesLine && line !== undefined && { command: line }) };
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
