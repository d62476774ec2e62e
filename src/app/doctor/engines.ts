import { parseEngineChoice } from '../../core/agent.ts';
import type { Config } from '../../core/config.ts';
import { billingOf, engineNamed, engineNames, isInstalled, probeEngine } from '../../engines/index.ts';
import { chooseEngines, engineSetup } from '../engines.ts';
import { type Check, checksOn } from './check.ts';

const { ok, warning, problem } = checksOn('engine');

/** The engines that a run would use, then the others that are installed. No model is called. */
export function checkEngines(config: Config): Promise<Check[]> {
  const [first, ...fallbacks] = chooseEngines(config, {}).engines.map(({ name }) => name);
  const helpers = [config.reviewer, config.lastAttemptEngine].flatMap((label) =>
    label ? parseEngineChoice(label).name : [],
  );
  const used = [first as string, ...fallbacks, ...helpers];
  const installed = engineNames.filter((name) => isInstalled(name, engineSetup(config, {}, name)));
  return Promise.all(
    [...new Set([...used, ...installed])].map(async (name) => {
      const { installHint, loginHint, isShellLine } = engineNamed(name);
      const { path, version, loggedIn } = await probeEngine(name, engineSetup(config, {}, name));
      const bad = name === first ? problem : warning;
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
}
