import type { Plan } from '../../core/plan.ts';
import { type Finding, lintPlan } from '../../plan/index.ts';

/** The linter's findings, and what else the reader had to say about the plan. */
export function reviewPlan(plan: Plan): { findings: Finding[]; warnings: string[] } {
  return {
    findings: lintPlan(plan),
    warnings: plan.warnings.filter((warning) => !/repeats the id|which names no story/.test(warning)),
  };
}
