export { billingOf } from './billing.ts';
export { engineNamed, engineNames, engines } from './catalog.ts';
export type { EngineSetup } from './engine.ts';
export { isInstalled, probeEngine } from './probe.ts';
export { runAgent } from './run.ts';
