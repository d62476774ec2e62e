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
  ['too-long', /(prompt|input) (is|as) too (long|large)|context.(window|length|overflow|limit)|prompt budget/i],
  ['credit', /spend(ing)?.cap|upgrade to \w+.{0,80}\bto use\b|^\W*to use .{0,80}\bupgrade\b/i],
  ['limit', /(hit|reached|exceeded) (your [\w -]{0,30}|the (\w+ )?)limit|usage.limit|limit for overages|daily quota/i],
  ['limit', /(hour|daily|weekly|monthly|session|request) limits? (\w+ ){0,2}(reached|exceeded)/i],
  ['limit', /(out of|used up|exhausted) (\w+ ){0,2}(usage|capacity|quota|allowance|requests|messages)\b/i],
  ['limit', /\b(usage|allowance) (\w+ ){0,2}(exceeded|exhausted|used up)|quota will reset/i],
  ['limit', /^\W*limit reached\b|\bexceeded your [\w ]{0,30}allowance|\blimit will (be )?reset/i],
  // Google words a limit that resets by itself as OpenAI words an empty account.
  ['limit', /quota exceeded for (quota )?metric|gemini-api\/docs\/rate-limits/i],
  ['credit', /credit balance|(paid|prepayment|out of|insufficient|not enough) (credits|balance|funds)/i],
  ['credit', /insufficient_quota|plan and billing|payment required|billing.error|requires more credits/i],
  ['limit', /rate.?limit|too many requests|throttl|resource.{0,10}exhausted|quota (\w+ ){0,2}(exceeded|exhausted)/i],
  ['too-long', /exceeds the maximum (length|number of tokens)|request.too.large/i],
  ['declined', /content.(filter|policy|management policy)|violat\w+ (\w+ ){0,2}usage polic/i],
  ['login', /not (logged|signed) in|not authenticated|unauthenticated|unauthorized|(run|use) (\S+ ){0,2}\W?login/i],
  ['login', /authentication.(failed|required|error)|no authentication|auth method|missing environment variable/i],
  ['login', /(invalid|incorrect|missing|no|specify the) [\w -]{0,12}(api.?key|credentials)/i],
  ['login', /(api.?key|credentials|(bearer|access|auth|refresh) token)\b.{0,40}\b(invalid|missing|required|expired)/i],
  ['login', /(api.?key|credentials)\b.{0,40}\bnot (valid|set|found|configured)|api.?key\b.{0,20} must be set/i],
  ['login', /(account|organi[sz]ation) (has been|is|was) (suspended|disabled|deactivated|banned|terminated)/i],
  ['login', /(token|session|login) (has |is |was )?(expired|revoked)|(log|sign) ?in (again|first|required)/i],
  ['login', /\b(please|must|need to) (be )?(log(ged)? ?in|sign(ed)? in|authenticate)/i],
  [
    'refused',
    /(unknown|unrecogni[sz]ed|unexpected|invalid|illegal|no such) (option|argument|flag|(sub)?command)s?\b(?!\.)/i,
  ],
  [
    'refused',
    /^usage: |flag provided but not defined|\B--[a-z][\w=-]+\b.{0,40}\b(requires|not supported|is invalid)/im,
  ],
  ['refused', /not running in a trusted|not inside a trusted|cannot be launched|cannot use this model/i],
  ['refused', /model.?not.?found|(unknown|invalid|unsupported) model|issue with the selected model/i],
  ['outage', /(currently|temporarily) (unavailable|not available)|no capacity|high (volume|traffic|load)/i],
  ['refused', /model\b.{0,60}\b(not found|does not exist|is not (available|supported))/i],
  ['outage', /overloaded|at capacity|high demand|(internal )?server.error|service unavailable|bad gateway/i],
  ['outage', /\bE(CONN(REFUSED|RESET)|NOTFOUND|AI_AGAIN|TIMEDOUT|(NET|HOST)UNREACH)\b|fetch failed|socket hang up/],
  ['outage', /connection (error|failed|refused|reset|closed|stalled|lost)|(cannot|could not|unable to) connect/i],
  ['outage', /network error|dispatch failure|error sending request|trouble responding/i],
  ['outage', /request timed out|stream (disconnected|closed|ended)|API Error: terminated|^terminated$/i],
];

/** A program that has broken down, in Node, Python, Rust, Go, Java or C. Waiting does not mend that. */
const BREAKDOWN =
  /^\s+at \S.*:\d+|^Traceback \(most recent|^\s+File ".*", line \d|\bpanicked at\b|^panic: |^goroutine \d|Exception in thread|\b(Type|Reference|Syntax|Range|Import|ModuleNotFound)Error\b|Cannot find (module|package)|segmentation fault|core dumped|out of memory|\bE(ACCES|NOENT|ROFS|PERM)\b|permission denied/im;

function kindOfStatus(status: number): Kind | undefined {
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'credit';
  if (status === 413) return 'too-long';
  if (status === 429) return 'limit';
  return status === 408 || status >= 500 ? 'outage' : undefined;
}

const statusIn = (message: string): number =>
  Number(/(?:^|\b(?:status|HTTP|API Error)\W{1,3})([45]\d\d)\b(?![.:]\d)/i.exec(message)?.[1]);

/** Undefined where neither the wording nor the status is known. */
export function knownKindOf(report: ErrorReport): Kind | undefined {
  if (report.kind && report.kind !== 'unknown') return report.kind;
  const message = clipMiddle(report.message, 4 * MAX_MESSAGE);
  const byWording = WORDINGS.find(([, wording]) => wording.test(message))?.[0];
  const byStatus = kindOfStatus(report.status ?? statusIn(message));
  // A failing server may say anything, and a 401 is a 401 whatever it says.
  if (byStatus === 'outage' || report.status === 401) return byStatus ?? 'login';
  return byWording ?? byStatus;
}

/** Providers reword their errors all the time, so one that is not known is taken for trouble that will pass. */
export const kindOf = (report: ErrorReport): Kind =>
  report.kind ??
  knownKindOf(report) ??
  (BREAKDOWN.test(clipMiddle(report.message, 4 * MAX_MESSAGE)) ? 'crash' : 'unknown');

function remedyFor(kind: Kind, { name, installHint, loginHint }: Engine): string {
  const remedies: Record<Kind, string> = {
    limit: 'Wait for the limit to reset, or name another engine with --fallback.',
    outage: "Check the network and the provider's status page, or name another engine with --fallback.",
    login: loginHint,
    credit: `Add credit to the account that ${name} uses, or choose another engine with --engine.`,
    missing: installHint,
    refused: `Check --model and engines.${name}.args in the config, and that ${name} is up to date.`,
    'too-long': 'Split the story, shorten the prompt, or choose a model with a larger context with --model.',
    declined: 'Reword or split the story, or choose another model with --model.',
    unknown: 'Read the whole output with `ralph logs`, or name another engine with --fallback.',
    crash: 'Read the whole output with `ralph logs`, and check the engine with `ralph doctor`.',
  };
  return remedies[kind];
}

export function failureOf(report: ErrorReport, engine: Engine, now = Date.now()): EngineFailure {
  const kind = kindOf(report);
  const message = printable(clipMiddle(report.message, MAX_MESSAGE)).trim();
  const resetsAt = kind === 'limit' || kind === 'unknown' ? (report.resetsAt ?? resetTimeIn(message, now)) : undefined;
  return {
    kind,
    message: message || `${engine.name} failed without saying why.`,
    remedy: report.remedy ?? remedyFor(kind, engine),
    // A limit that outlasts its own reset time has none to go by.
    ...(resetsAt !== undefined && resetsAt > now && { resetsAt }),
  };
}
