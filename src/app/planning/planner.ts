import { loadConfig } from '../../config/index.ts';
import type { Project } from '../../config/project.ts';
import type { EngineChoice } from '../../core/agent.ts';
import type { Config } from '../../core/config.ts';
import type { RunOptions } from '../../core/settings.ts';
import { type EngineSetup, isInstalled } from '../../engines/index.ts';
import { chooseEngines, engineSetup, requireEngine } from '../engines.ts';
import type { Dialog } from './dialog.ts';

export type AgentOptions = Pick<RunOptions, 'engine' | 'engineCommand' | 'model'> & {
  /** False: do without an agent. */
  agent?: boolean;
};

/** An agent that can be asked about a project. */
export interface Planner {
  project: Project;
  config: Config;
  engine: EngineChoice;
  setup: EngineSetup;
  dialog: Dialog;
}

export async function openPlanner(project: Project, options: AgentOptions, dialog: Dialog): Promise<Planner> {
  const config = await loadConfig(project.root);
  const { engines } = chooseEngines(config, options);
  requireEngine(config, options, engines);
  const engine = engines.find(({ name }) => isInstalled(name, engineSetup(config, options, name))) ?? engines[0];
  return { project, config, engine, setup: engineSetup(config, options, engine.name), dialog };
}

/** The engine that was named or else the first one installed. Undefined where there is neither. */
export function agentFor(config: Config, options: AgentOptions = {}): string | undefined {
  const [{ name }] = chooseEngines(config, options).engines;
  const isNamed = [options, config.defaults].some(({ engine, engineCommand }) => engine ?? engineCommand);
  return isNamed || isInstalled(name, engineSetup(config, options, name)) ? name : undefined;
}
