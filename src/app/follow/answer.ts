// A question is answered by an agent that reads a throwaway clone, so nothing that it does can land.
import { engineLabel } from '../../core/agent.ts';
import { withoutTags } from '../../core/claim.ts';
import { fill } from '../../core/template.ts';
import { clip, oneLine } from '../../core/text.ts';
import { runAgent } from '../../engines/index.ts';
import { Outage } from '../../forges/forge.ts';
import { outageOf } from '../../loop/call-agent.ts';
import { mask } from '../../sys/secrets/mask.ts';
import { confinementFor } from '../confinement.ts';
import { engineSetup } from '../engines.ts';
import { quoted } from '../forge/posts.ts';
import { inClone } from '../planning/workspace.ts';
import { template } from '../prompts.ts';
import { Ended } from './agents.ts';
import { backgroundOf, type Outcome } from './fix.ts';
import type { Following } from './following.ts';
import type { Request } from './requests.ts';

const WANTS_CHANGE = /^\s*<change\s*\/?>\s*$/m;
const ENGINE_PAUSE_MS = 5 * 60_000;

/** Undefined where the agent finds that the comment asks for a change after all. */
export async function answer(following: Following, request: Request): Promise<Outcome | undefined> {
  const { project, git, branch, agents, signal } = following;
  const { config, options, settings } = agents;
  const background = (await backgroundOf(following, request.thread?.path)).text;
  const prompt = mask(fill(template('answer'), { request: request.text, background }));
  const confined = { ...config, defaults: { ...config.defaults, sandbox: settings.sandbox } };
  let fault: Error | undefined;
  for (const engine of settings.engines) {
    agents.left();
    const ask = async (clone: typeof project) => {
      const { timeoutMs, idleTimeoutMs } = settings;
      const call = { engine, prompt, cwd: clone.root, env: { RALPH_ROLE: 'answer' }, timeoutMs, idleTimeoutMs, signal };
      const sandbox = await confinementFor(clone, confined, engine.name);
      return runAgent(call, { ...engineSetup(config, options, engine.name), sandbox });
    };
    const result = await inClone(project, git.dir, ask, branch);
    const outage = outageOf(result);
    agents.spend(result.usage.costUsd, outage ? 0 : 1);
    signal.throwIfAborted();
    if (!outage) {
      const message = (result.finalMessages.at(-1) ?? '').replaceAll(prompt.trim(), '');
      if (WANTS_CHANGE.test(message)) return undefined;
      const words = result.end === 'finished' && withoutTags(message);
      return {
        text: words
          ? `Ralph's agent answers:\n\n${quoted(words)}`
          : 'The agent gave no answer. Ask again to have it try again.',
      };
    }
    const { kind, message, resetsAt, remedy } = outage;
    const why = `${engineLabel(engine)} cannot answer: ${clip(oneLine(mask(message)), 300)}`;
    const passes = kind === 'limit' || kind === 'outage';
    fault ??= passes ? new Outage(why, resetsAt ? resetsAt - Date.now() : ENGINE_PAUSE_MS) : new Ended(why, 3, remedy);
  }
  throw fault;
}
