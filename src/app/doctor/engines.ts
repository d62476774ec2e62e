import { parseEngineChoice } from '../../core/agent.ts';
import type { Config } from '../../core/config.ts';
import type { Story } from '../../core/plan.ts';
import { billingOf, engineNamed, engineNames, isInstalled, probeEngine } from '../../engines/index.ts';
import { checkedChoice, chooseEngines, engineSetup } from '../engines.ts';
import { type Check, checksOn } from './check.ts';

const { ok, warning, problem } = checksOn('engine');

/** The engines that a run would use, then the others that are installed. No model is called. */
export async function checkEngines(config: Config, stories: readonly Story[]): Promise<Check[]> {
  const [first, ...fallbacks] = chooseEngines(config, {}).engines.map(({ name }) => name);
  const ladder = [...(config.defaults.escalate ?? []), ...(config.lastAttemptEngine ? [config.lastAttemptEngine] : [])];
  const own = stories.flatMap(({ engine, state }) =>
    engine && state === 'open' ? parseEngineChoice(engine).name : [],
  );
  const needed = [
    first as string,
    ...ladder.map((step) => checkedChoice(step).name),
    ...own.filter((name) => engineNames.includes(name)),
  ];
  const used = [...needed, ...fallbacks, ...(config.reviewer ? [parseEngineChoice(config.reviewer).name] : [])];
  const installed = engineNames.filter((name) => isInstalled(name, engineSetup(config, {}, name)));
  const checks = await Promise.all(
    [...new Set([...used, ...installed])].map(async (name) => {
      const { installHint, loginHint, isShellLine } = engineNamed(name);
      const { path, version, loggedIn } = await probeEngine(name, engineSetup(config, {}, name));
      const bad = needed.includes(name) ? problem : warning;
      if (!path && name !== first) return bad(`${name} is not installed.`, installHint);
      if (!path) {
        const others = installed.length > 0 ? `name ${installed.join(' or ')}` : 'name another';
        return bad(`${name} is not installed.`, `${installHint}\nOr ${others} as \`engine\` in the config.`);
      }
      const label = isShellLine ? path : [name, version].filter(Boolean).join(' ');
      const role = used.includes(name) ? '' : ' (not in use)';
      if (loggedIn === false) return bad(`${label} is not logged in${role}.`, loginHint);
      const payer = used.includes(name) && (await billingOf(name, engineSetup(config, {}, name))).text;
      return ok(`${label}, ${loggedIn ? 'logged in' : 'login not checked'}${role}${payer ? `. ${payer}` : ''}`);
    }),
  );
  return ladder.length > 0 ? [...checks, ok(`after a failed attempt: ${ladder.join(', then ')}`)] : checks;
}
