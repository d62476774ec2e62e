import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { Gate } from '../../core/gate.ts';
import { detectProject, detectSetup } from '../../gates/index.ts';
import { writeAtomic } from '../../sys/files.ts';
import { loadConfig } from '../config/index.ts';
import { GATE_ORDER } from '../config/merge.ts';
import { unusedGates } from '../doctor/gates.ts';
import { checkedChoice } from '../engines.ts';
import type { Dialog } from '../planning/dialog.ts';
import { refuseWhileBusy } from '../planning/live-run.ts';
import { type AgentOptions, agentFor, openPlanner } from '../planning/planner.ts';
import { describeSkills, installSkills } from '../planning/skills.ts';
import { CONFIG_FILES, type Project } from '../project.ts';
import { registerProject } from '../projects.ts';
import { askForGates } from './ask-agent.ts';
import { offerCommit } from './commit.ts';
import { agentsText, configText, type Facts } from './files.ts';
import { tryGates } from './try-gates.ts';

export interface InitOptions extends AgentOptions {
  /** False: never ask an agent. */
  agent?: boolean;
}

export interface Initialised {
  root: string;
  /** What `-p` knows it by. */
  name?: string;
  gates: Gate[];
  written: string[];
  commit?: string;
}

/** Sets a project up. Nothing is written until every question about it is answered, and no file of the user's is replaced. */
export async function initProject(project: Project, options: InitOptions, dialog: Dialog): Promise<Initialised> {
  const { root } = project;
  const { engine, model, engineCommand } = options;
  if (engine) checkedChoice(engine);
  refuseWhileBusy(project);
  const config = await loadConfig(root);
  const detected = detectProject(root);
  const name = config.name ?? detected.name ?? path.basename(root);
  let facts: Facts = { ...detected, name, setup: detectSetup(root)?.command, engine, model, engineCommand };
  dialog.say(
    'title',
    [name, detected.language, detected.framework, detected.packageManager].filter(Boolean).join(' · '),
  );
  if (!project.repo)
    dialog.say('warning', 'This is not a git repository, so Ralph cannot commit here. Run `git init` first.');

  if (config.file) {
    dialog.say('info', `Keeping ${config.file} as it is.`);
    if (engine || model || engineCommand) dialog.say('warning', 'To change its engine or its model, edit it.');
    facts.gates = config.gates ?? detected.gates;
    showGates(facts.gates, dialog);
    for (const gate of unusedGates(facts.gates, detected.gates)) {
      dialog.say(
        'warning',
        `It has no ${gate.name} gate. To get one, add under commands: ${gate.name}: ${gate.command}`,
      );
    }
    await tryGates(project, facts.gates, dialog, { plain: true });
  } else {
    facts = await settleGates(project, facts, options, dialog);
  }
  if (!facts.gates.some((gate) => gate.name === 'test')) {
    dialog.say(
      'warning',
      'There is no test gate, so little can vouch for a story. Name one under `commands` in the config.',
    );
  }

  dialog.signal.throwIfAborted();
  const written = writeFiles(root, facts, { hasConfig: config.file !== undefined }, dialog);
  const registered = register(root, name, dialog);
  return { root, name: registered, gates: facts.gates, written, commit: await offerCommit(project, written, dialog) };
}

function showGates(gates: Gate[], dialog: Dialog): void {
  for (const { name, command } of gates) dialog.say('info', `${name}: ${command}`);
}

async function settleGates(project: Project, facts: Facts, options: InitOptions, dialog: Dialog): Promise<Facts> {
  showGates(facts.gates, dialog);
  const worthAsking =
    options.agent !== false &&
    !facts.gates.some(({ name }) => name === 'test') &&
    fs.readdirSync(project.root).some((name) => !name.startsWith('.')) &&
    agentFor(await loadConfig(project.root), options) !== undefined;
  const found =
    worthAsking && (await dialog.confirm('No test command was detected. Ask the agent to look for one?'))
      ? await askForGates(await openPlanner(project, options, dialog), facts.gates)
      : { gates: [] };
  showGates(found.gates, dialog);

  const all = [...facts.gates, ...found.gates].sort((a, b) => GATE_ORDER.indexOf(a.name) - GATE_ORDER.indexOf(b.name));
  const gates: Gate[] = [];
  for (const { gate, status } of await tryGates(project, all, dialog)) {
    const isRed = status === 'fail' || status === 'timeout';
    if (status === 'fail' && facts.setup) dialog.say('info', `If the dependencies are missing, run: ${facts.setup}`);
    // The project's own command may only be red today. An agent's that fails is more likely a wrong guess.
    const suggested = status === 'fail' && facts.gates.some(({ name }) => name === gate.name);
    const question = `Keep ${gate.name} as a gate? No story can land while it is red.`;
    if (!isRed || (await dialog.confirm(question, { suggested }))) gates.push(gate);
  }
  return { ...facts, language: facts.language ?? found.language, gates };
}

function writeFiles(root: string, facts: Facts, { hasConfig }: { hasConfig: boolean }, dialog: Dialog): string[] {
  const hasAgents = fs.readdirSync(root).some((name) => name.toUpperCase() === 'AGENTS.MD');
  // Agents need no report, so they get the commands without its flags.
  const plain = facts.gates.map(
    (gate) => (gate.junit && detectProject(root).gates.find(({ name }) => name === gate.name)) || gate,
  );
  const files = [
    ...(hasConfig ? [] : [{ file: CONFIG_FILES[0] as string, text: configText(facts) }]),
    ...(hasAgents ? [] : [{ file: 'AGENTS.md', text: agentsText(facts, plain) }]),
  ];
  for (const { file, text } of files) {
    writeAtomic(path.join(root, file), text);
    dialog.say('good', `Wrote ${file}`);
  }
  const skills = installSkills(root);
  for (const { tone, text } of describeSkills(skills)) dialog.say(tone, text);
  const fresh = skills.filter(({ outcome }) => outcome === 'installed' || outcome === 'updated');
  return [...files, ...fresh].map(({ file }) => file);
}

/** A home folder that cannot be written is no reason to leave a project half set up. */
function register(root: string, name: string, dialog: Dialog): string | undefined {
  try {
    return registerProject(root, name).name;
  } catch (error) {
    dialog.say('warning', `${messageOf(error)}. \`ralph -p\` will not know this project.`);
    return undefined;
  }
}
