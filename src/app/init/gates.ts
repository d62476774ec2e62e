// Settles a project's gates with the user.
import fs from 'node:fs';
import { inGateOrder } from '../../config/merge.ts';
import type { Gate } from '../../core/gate.ts';
import { detectSetup, withJunit } from '../../gates/index.ts';
import { unusedGates } from '../doctor/gates.ts';
import type { Dialog } from '../planning/dialog.ts';
import { agentFor } from '../planning/planner.ts';
import { askForGates, type Setup } from './ask-agent.ts';
import { type Trial, tryGates } from './try-gates.ts';

export interface Settled {
  trials: Trial[];
  language?: string;
}

export const hasTests = (gates: Gate[]): boolean => gates.some(({ name }) => /^test(?:-|$)/.test(name));

function show(gates: Gate[], dialog: Dialog): void {
  for (const { name, command } of gates) dialog.say('info', `${name}: ${command}`);
}

/** For a project with a config, which stays as it is. */
export async function reviewGates({ project, config, detected, dialog }: Setup): Promise<Settled> {
  const gates = config.gates ?? detected.gates;
  show(gates, dialog);
  for (const { name, command } of unusedGates(gates, detected.gates)) {
    dialog.say('warning', `It has no ${name} gate. To get one, add under commands: ${name}: ${command}`);
  }
  return {
    trials: await tryGates(
      { project, config, dialog },
      gates.map((gate) => ({ gate, plain: gate })),
    ),
  };
}

/** For a new config. */
export async function chooseGates(setup: Setup): Promise<Settled> {
  const { project, detected, dialog } = setup;
  show(detected.gates, dialog);
  const found = await lookFurther(setup);
  show(found.gates, dialog);
  const offered = [...detected.gates, ...found.gates]
    .sort(inGateOrder)
    .map((plain) => ({ plain, gate: withJunit(plain, project.root) }));
  const tried = await tryGates(setup, offered);
  const install = tried.some(({ status }) => status === 'fail') && detectSetup(project.root)?.command;
  if (install) dialog.say('info', `If the dependencies are missing, run: ${install}`);

  // Where tests run, the dependencies are there. A tool that is still missing is one that this user does without.
  const isInstalled = hasTests(tried.flatMap(({ plain, status }) => (status === 'pass' ? plain : [])));
  const trials: Trial[] = [];
  for (const trial of tried) {
    const { plain, status } = trial;
    // The project's own command may only be red today. An agent's that fails is more likely a wrong guess.
    const isUnused = isInstalled && trial.isMissing;
    const suggested = status === 'fail' && detected.gates.includes(plain) && !isUnused;
    const question = `Keep ${plain.name} as a gate? No story can land while it is red.`;
    if ((status !== 'fail' && status !== 'timeout') || (await dialog.confirm(question, { suggested })))
      trials.push(trial);
    else dialog.say('info', `Leaving ${plain.name} out${isUnused ? ', as its program is not installed' : ''}.`);
  }
  return { trials, language: found.language };
}

async function lookFurther(setup: Setup): Promise<{ language?: string; gates: Gate[] }> {
  const { project, config, detected, options, dialog } = setup;
  const wanted =
    options.agent !== false &&
    !hasTests(detected.gates) &&
    fs.readdirSync(project.root).some((name) => !name.startsWith('.')) &&
    agentFor(config, options) !== undefined &&
    (await dialog.confirm('No test command was detected. Ask the agent to look for one?'));
  return wanted ? askForGates(setup, detected.gates) : { gates: [] };
}
