import path from 'node:path';
import { createDemoProject, scriptedAgentCommand } from '../../app/demo/project.ts';
import { openProject } from '../../config/project.ts';
import { shellQuote } from '../../core/text.ts';
import type { Handler } from '../context.ts';
import { runInForeground } from './run.ts';

const SCRIPTED = `This demo runs the real loop on a small project, with a scripted agent in place of a model.
The agent writes an empty test, gets a story wrong, and claims one that it has not done. Watch Ralph catch all three.`;

export const demo: Handler<{ engine?: string; model?: string }> = async ({ flags: { engine, model }, json }) => {
  const root = await createDemoProject();
  const say = (text: string) => json || process.stdout.write(`${text}\n`);
  say(`${engine ? `This demo runs ${engine} on a small project, and uses its quota.` : SCRIPTED}\n`);
  // The user's own defaults could bring in a real reviewer, or send a notification.
  if (!engine) process.env.XDG_CONFIG_HOME = path.join(root, '.git');
  const options = engine ? { engine, model } : { engineCommand: scriptedAgentCommand() };
  const code = await runInForeground(await openProject(root), options, { json });
  say(`\nThe project is yours to look at, or to delete:\n  cd ${shellQuote(root)}\n  git log --stat\n  ralph report`);
  return code;
};
