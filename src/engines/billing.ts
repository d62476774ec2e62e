// Some CLIs prefer an API key in the environment to the user's subscription, and bill it without a word.
import { listOf } from '../core/text.ts';
import { engineNamed } from './catalog.ts';
import type { EngineSetup } from './engine.ts';
import { askEngine } from './probe.ts';

export interface Billing {
  /** Variables that the agent does not get, each as undefined. */
  withheld: Record<string, undefined>;
  /** What pays, as a sentence. Absent where Ralph cannot tell. */
  text?: string;
}

/** A login that is lost during a run must not hand the bill to the key. */
const subscribed = new Set<string>();

export async function billingOf(name: string, setup: EngineSetup): Promise<Billing> {
  const { subscription } = engineNamed(name);
  if (!subscription) return { withheld: {} };
  const env = { ...process.env, ...setup.env };
  const paidBy = (payer: string, withheld = {}) => ({ withheld, text: `${name} is paid for by ${payer}.` });
  const provider = subscription.otherProvider?.(env);
  if (provider) return paidBy(`the provider that ${provider} names`);

  const keys = subscription.keys.filter((key) => env[key]);
  const [passed, stray] = [keys.filter((key) => setup.env?.[key]), keys.filter((key) => !setup.env?.[key])];
  const without = Object.fromEntries(stray.map((key) => [key, undefined]));
  if (passed.length > 0) return paidBy(`${listOf(passed)}, which the config passes`, without);

  const id = JSON.stringify([name, setup.command, setup.env, env.HOME]);
  const { status } = subscription;
  // The CLI also knows a login in the keychain. It is asked only where a key hangs on the answer.
  const cliSaysSo = async () => status?.read((await askEngine(name, status.args, setup, without))?.stdout ?? '');
  if (subscribed.has(id) || subscription.isStored(env) || (stray.length > 0 && (await cliSaysSo()))) {
    subscribed.add(id);
    const [key] = stray;
    const remark = key ? `. It does not get ${listOf(stray)}, unless engines.${name}.env has \`${key}: $${key}\`` : '';
    return paidBy(`your subscription${remark}`, without);
  }
  return paidBy(stray.length > 0 ? `${listOf(stray)} from the environment, per token` : 'its own login');
}
