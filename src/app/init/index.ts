import fs from 'node:fs';
import path from 'node:path';
import { loadConfig } from '../../config/index.ts';
import type { Project } from '../../config/project.ts';
import { CONFIG_FILES } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import type { Gate } from '../../core/gate.ts';
import { detectApp, detectProject } from '../../gates/index.ts';
import { readText, writeAtomic } from '../../sys/files.ts';
import { checkedChoice } from '../engines.ts';
import { offerCommit } from '../planning/commit.ts';
import type { Dialog } from '../planning/dialog.ts';
import { refuseWhileBusy } from '../planning/live-run.ts';
import type { AgentOptions } from '../planning/planner.ts';
import { describeSkills, installSkills } from '../planning/skills.ts';
import { editingProjects, registerProject } from '../projects.ts';
import { agentsText, configText } from './files.ts';
import { chooseGates, hasTests, reviewGates } from './gates.ts';
import { retryLint } from './try-gates.ts';

export interface Initialised {
  root: string;
  /** What `-p` knows it by. */
  name?: string;
  gates: Gate[];
  written: string[];
  commit?: string;
}

/** Sets a project up. It writes nothing until the gates are settled, and replaces no file of the user's. */
export async function initProject(
  project: Project,
  options: AgentOptions & { workflow?: boolean },
  dialog: Dialog,
): Promise<Initialised> {
  const { root } = project;
  const { engine, model, engineCommand } = options;
  if (engine) checkedChoice(engine);
  refuseWhileBusy(project);
  const config = await loadConfig(root);
  const workflow = options.workflow && (await (await import('./workflow.ts')).workflowOf(project, config));
  const detected = detectProject(root);
  const name = config.name ?? detected.name ?? path.basename(root);
  const { language, framework, packageManager } = detected;
  dialog.say('title', [name, language, framework, packageManager].filter(Boolean).join(' · '));
  if (!project.repo) dialog.say('warning', 'This is no git repository, so nothing can be committed. Run `git init`.');
  if (config.file) {
    const advice = engine || model || engineCommand ? ' To change its engine or its model, edit it.' : '';
    dialog.say('info', `Keeping ${config.file} as it is.${advice}`);
  }

  const settled = await (config.file ? reviewGates : chooseGates)({ project, config, detected, options, dialog });
  const gates = settled.trials.map(({ gate }) => gate);
  if (!hasTests(gates)) dialog.say('warning', 'There is no test gate. Name one under `commands` in the config.');
  dialog.signal.throwIfAborted();

  const app = config.app ? undefined : detectApp(root);
  if (app && config.file)
    dialog.say('info', `To have a browser check each story, add this to the config:\napp:\n  start: ${app}`);
  else if (app) dialog.say('info', `A browser will check each story. The app starts with: ${app}`);

  const facts = { ...detected, name, app, language: language ?? settled.language };
  const present = fs.readdirSync(root);
  const configFile = CONFIG_FILES[0] as string;
  const texts = new Map([
    [configFile, configText({ ...facts, gates }, options)],
    ['AGENTS.md', agentsText({ ...facts, gates: settled.trials.map(({ plain }) => plain) }, present)],
  ]);
  if (workflow) texts.set(workflow.file, workflow.text);
  // An earlier `init` may have left these uncommitted.
  const unedited = [...texts].flatMap(([file, text]) => (readText(path.join(root, file)) === text ? file : []));
  if (config.file) texts.delete(configFile);
  if (present.some((file) => file.toUpperCase() === 'AGENTS.MD')) texts.delete('AGENTS.md');
  if (workflow && fs.existsSync(path.join(root, workflow.file))) {
    texts.delete(workflow.file);
    dialog.say('info', `Keeping ${workflow.file} as it is.`);
  } else if (workflow) {
    dialog.say(
      'info',
      'For the workflow, set the repository variable RALPH_PACKAGE to a git URL or a tarball of Ralph.',
    );
  }
  const { written, current } = writeFiles(root, texts, dialog);
  await retryLint({ project, config, dialog }, settled.trials, written);
  const registered = await register(root, name, dialog);
  const paths = [...written, ...unedited, ...current];
  const commit = await offerCommit(project, { paths, message: 'chore: set up Ralph' }, dialog);
  return { root, name: registered, gates, written, commit };
}

function writeFiles(root: string, texts: Map<string, string>, dialog: Dialog) {
  for (const [file, text] of texts) {
    writeAtomic(path.join(root, file), text, { over: null });
    dialog.say('good', `Wrote ${file}`);
  }
  const skills = installSkills(root);
  for (const { tone, text } of describeSkills(skills)) dialog.say(tone, text);
  const fresh = skills.filter(({ outcome }) => outcome === 'installed' || outcome === 'updated');
  const current = skills.flatMap(({ file, outcome }) => (outcome === 'current' ? file : []));
  return { written: [...texts.keys(), ...fresh.map(({ file }) => file)], current };
}

/** A home folder that cannot be written is no reason to leave a project half set up. */
async function register(root: string, name: string, dialog: Dialog): Promise<string | undefined> {
  try {
    return (await editingProjects(() => registerProject(root, name))).name;
  } catch (error) {
    dialog.say('warning', `${messageOf(error)}. \`ralph -p\` will not know this project.`);
    return undefined;
  }
}
