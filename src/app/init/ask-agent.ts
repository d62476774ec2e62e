import * as z from 'zod/mini';
import { GATE_ORDER } from '../../config/merge.ts';
import type { Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import { RalphError } from '../../core/errors.ts';
import type { Gate } from '../../core/gate.ts';
import { fill } from '../../core/template.ts';
import { oneLine } from '../../core/text.ts';
import type { Detected } from '../../gates/index.ts';
import { readJsonAnswer } from '../planning/answer.ts';
import { consult } from '../planning/consult.ts';
import type { Dialog } from '../planning/dialog.ts';
import { type AgentOptions, openPlanner } from '../planning/planner.ts';
import { template } from '../prompts.ts';

export interface Setup {
  project: Project;
  config: Config;
  detected: Detected;
  options: AgentOptions;
  dialog: Dialog;
}

const answerSchema = z.object({
  language: z.nullish(z.string()),
  commands: z.record(z.string(), z.nullish(z.string())),
});

/** What an agent finds of the gates that are not `known`. Setting up goes on without it where it cannot help. */
export async function askForGates(
  { project, options, dialog }: Setup,
  known: Gate[],
): Promise<{ language?: string; gates: Gate[] }> {
  const missing = GATE_ORDER.filter((name) => !known.some((gate) => gate.name === name));
  try {
    const { language, commands } = await consult(await openPlanner(project, options, dialog), {
      label: "Looking for the project's checks",
      task: fill(template('plan-gates'), { missing: missing.join(', ') }),
      read: (answer) => readJsonAnswer(answer, answerSchema),
    });
    const gates = missing.map((name) => ({ name, command: commands[name]?.trim() ?? '' }));
    return { language: oneLine(language ?? '') || undefined, gates: gates.filter(({ command }) => command !== '') };
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    dialog.say('warning', `${error.message} Carrying on without the agent.`);
    return { gates: [] };
  }
}
