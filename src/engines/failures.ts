import type { EngineFailure } from '../core/agent.ts';
import { clipMiddle, printable } from '../core/text.ts';
import { resetTimeIn } from './reset-time.ts';

/** What is needed of an engine to word a remedy. */
type Engine = Record<'name' | 'installHint' | 'loginHint', string>;
type Kind = EngineFailure['kind'];

/** An error as an engine reported it. Never the agent's words or a tool's output: those may be about anything. */
export interface ErrorReport {
  message: string;
  /** The HTTP status of the model's API. */
  status?: number;
  /** Where the engine itself says what kind it is. */
  kind?: Kind;
  resetsAt?: number;
  remedy?: string;
}

const MAX_MESSAGE = 2000;

// The first match wins. Wording comes before the status because providers send "out of credit" as 400, 402 or 429.
const WORDINGS: [Kind, RegExp][] = [
  ['limit', /(hit|reached|exceeded) your [\w -]{0,30}limit|usage.limit|limit for overages|daily quota/i],
  // Google words a limit that resets by itself as OpenAI words an empty account.
  ['limit', /quota exceeded for (quota )?metric|gemini-api\/docs\/rate-limits/i],
  ['credit', /credit balance|(paid|prepayment|out of|insufficient|not enough) (credits|balance|funds)/i],
  ['credit', /insufficient_quota|plan and billing|payment required|billing.error/i],
  ['limit', /rate.?limit|too many requests|throttl|resource.{0,10}exhausted|quota (exceeded|exhausted)/i],
  ['too-long', /(prompt|input) (is|as) too (long|large)|context.(window|length|overflow)|prompt budget/i],
  ['too-long', /exceeds the maximum (length|number of tokens)|request.too.large/i],
  ['login', /not (logged|signed) in|not authenticated|unauthenticated|unauthorized|(run|use) \S*\s?\/?login/i],
  ['login', /authentication.(failed|required|error)|no authentication|auth method|missing environment variable/i],
  [
    'login',
    /(invalid|incorrect|missing|no|specify the) [\w -]{0,12}api.?key|api.?key (is )?(not valid|missing|invalid)/i,
  ],
  ['login', /token (has |is |was )?(expired|revoked)|(log|sign) in again/i],
  ['refused', /(unknown|unrecognized|unexpected) (option|argument|flag)|not running in a trusted|cannot be launched/i],
  ['refused', /model.?not.?found|(unknown|invalid|unsupported) model|issue with the selected model/i],
  ['refused', /model\b.{0,60}\b(not found|does not exist|is not (available|supported))/i],
  ['outage', /overloaded|at capacity|high demand|(internal )?server.error|service unavailable|bad gateway/i],
  ['outage', /\bE(CONN(REFUSED|RESET)|NOTFOUND|AI_AGAIN|TIMEDOUT|(NET|HOST)UNREACH)\b|fetch failed|socket hang up/],
  ['outage', /connection (error|failed|refused|reset|closed)|(cannot|could not|unable to) connect|network error/i],
  ['outage', /request timed out|stream (disconnected|closed|ended)|API Error: terminated|^terminated$/i],
];

function kindOfStatus(status: number): Kind | undefined {
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'credit';
  if (status === 413) return 'too-long';
  if (status === 429) return 'limit';
  return status === 408 || status >= 500 ? 'outage' : undefined;
}

const statusIn = (message: string): number =>
  Number(/(?:^|\b(?:status|HTTP|API Error)\W{1,3})([45]\d\d)\b(?![.:]\d)/i.exec(message)?.[1]);

export function kindOf(report: ErrorReport): Kind {
  if (report.kind) return report.kind;
  const message = clipMiddle(report.message, 4 * MAX_MESSAGE);
  const byWording = WORDINGS.find(([, wording]) => wording.test(message))?.[0];
  const byStatus = kindOfStatus(report.status ?? statusIn(message));
  // A failing server may say anything, and a 401 is a 401 whatever it says.
  if (byStatus === 'outage' || report.status === 401) return byStatus ?? 'login';
  return byWording ?? byStatus ?? 'crash';
}

function remedyFor(kind: Kind, { name, installHint, loginHint }: Engine): string {
  const remedies: Record<Kind, string> = {
    limit: 'Wait for the limit to reset, or name another engine with --fallback.',
    outage: "Check the network and the provider's status page, or name another engine with --fallback.",
    login: loginHint,
    credit: `Add credit to the account that ${name} uses, or choose another engine with --engine.`,
    missing: installHint,
    refused: `Check --model and engines.${name}.args in the config, and that ${name} is up to date.`,
    'too-long': 'Split the story, shorten the prompt, or choose a model with a larger context with --model.',
    crash: 'Read the whole output with `ralph logs`, and check the engine with `ralph doctor`.',
  };
  return remedies[kind];
}

export function failureOf(report: ErrorReport, engine: Engine, now = Date.now()): EngineFailure {
  const kind = kindOf(report);
  const message = printable(clipMiddle(report.message, MAX_MESSAGE)).trim();
  const resetsAt = kind === 'limit' ? (report.resetsAt ?? resetTimeIn(message, now)) : undefined;
  return {
    kind,
    message: message || `${engine.name} failed without saying why.`,
    remedy: report.remedy ?? remedyFor(kind, engine),
    // A limit that outlasts its own reset time has none to go by.
    ...(resetsAt !== undefined && resetsAt > now && { resetsAt }),
  };
}
