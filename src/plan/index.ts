export { readEdits } from './edits.ts';
export { findPlans } from './find.ts';
export { type Finding, lintPlan } from './lint.ts';
export { parsePlan } from './parse.ts';
export { type PlanDraft, renderPlan } from './render.ts';
