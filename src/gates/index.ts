export { detectApp } from './detect/app.ts';
export { type Detected, detectProject } from './detect/project.ts';
export { detectSetup } from './detect/setup.ts';
export { withJunit } from './detect/with-junit.ts';
export { runGate } from './run.ts';
export { gateTurns } from './turns.ts';
