export { engineNamed, engineNames, engines } from './catalog.ts';
export type { Engine, EngineSetup } from './engine.ts';
export { type EngineProbe, isInstalled, probeEngine } from './probe.ts';
export { runAgent } from './run.ts';
