import type { Activity, AgentCall, Quota, Usage } from '../core/agent.ts';
import { clip, clipMiddle, oneLine, printable } from '../core/text.ts';
import { completeLength, mask, maskData } from '../sys/secrets/mask.ts';
import { type ErrorReport, kindOf } from './failures.ts';
import { resetTimeIn } from './reset-time.ts';
import { throttled } from './throttle.ts';
import { toolTarget } from './tool-target.ts';
import { LONGEST_PAUSE_MS, type Watchdog } from './watchdog.ts';

const MAX_MESSAGE = 256 * 1024;
const MAX_FINAL_MESSAGES = 16;
const MAX_SHOWN = 4000;
const MAX_LABEL = 400;

/** V8 keeps a whole string alive for as long as any slice of it is. */
const copy = (text: string): string => Buffer.from(text).toString();
const label = (text: string): string =>
  copy(clip(oneLine(mask(text.slice(0, MAX_MESSAGE)).slice(0, 4 * MAX_LABEL)), MAX_LABEL));

/** What happened in one call, in the same terms for every engine, and in bounded memory. Engines write to it. */
export class Transcript {
  readonly finalMessages: string[] = [];
  readonly usage: Usage = {};
  conversation?: string;
  quota?: Quota;
  responded = false;
  hasUsedTools = false;
  /** When the model last did anything, by `performance.now()`. */
  progressedAt = 0;
  /** One of the final messages was conclusive. */
  concluded = false;
  /** The agent gave a final message and has done nothing since. */
  resting = false;
  /** The error that ended the last turn. It is forgotten if the model carries on. */
  error?: ErrorReport;
  /** The error that the engine is retrying or waiting out. It too is forgotten if the model carries on. */
  trouble?: ErrorReport;

  readonly #call: AgentCall;
  readonly #watchdog: Watchdog;
  readonly #show: (activity: Activity) => void;
  /** What the agent has said since its last tool call. */
  #message = '';
  /** The unfinished last line of a message that comes in pieces. */
  #unshown = '';

  constructor(call: AgentCall, watchdog: Watchdog) {
    this.#call = call;
    this.#watchdog = watchdog;
    this.#show = throttled((activity) => call.onActivity?.(activity));
  }

  get message(): string {
    return this.#message;
  }

  /** Whether what the agent has said since its last tool call would settle the matter, were it the final message. */
  get soundsConclusive(): boolean {
    const { isConclusive } = this.#call;
    // A test that any text passes cannot tell a last word from a first.
    return isConclusive !== undefined && !isConclusive('') && isConclusive(clipMiddle(this.#message, MAX_MESSAGE));
  }

  /** The id comes back as an argument, so one that could pass for a flag is not kept. */
  identify(conversation: unknown): void {
    if (typeof conversation === 'string' && /^\w[!-~]{0,255}$/.test(conversation)) this.conversation = conversation;
  }

  /** The model is at work, even if there is nothing to show. */
  progress(): void {
    this.responded = true;
    this.progressedAt = performance.now();
    this.resting = false;
    this.error = undefined;
    this.trouble = undefined;
    this.#watchdog.progressed();
  }

  /** A whole message. */
  say(text: string): void {
    if (!/\S/.test(text)) return;
    this.progress();
    this.flush();
    this.#message = text;
    this.#showText(text);
  }

  /** The next piece of a message. It is shown by whole lines. */
  sayMore(piece: string): void {
    if (this.#message === '' ? !/\S/.test(piece) : piece === '') return;
    this.progress();
    this.#message += piece;
    if (this.#message.length > 2 * MAX_MESSAGE) this.#message = clipMiddle(mask(this.#message), MAX_MESSAGE);
    const text = this.#unshown + piece;
    const cut = completeLength(text);
    this.#unshown = text.slice(cut);
    this.#showText(text.slice(0, cut));
  }

  /** What was said so far is no part of the final message. */
  startMessage(): void {
    this.flush();
    this.#message = '';
  }

  flush(): void {
    this.#showText(this.#unshown);
    this.#unshown = '';
  }

  /** `input` is the tool's arguments, or its target as a string. */
  tool(id: string, name: string, input: unknown): void {
    this.progress();
    this.startMessage();
    this.hasUsedTools = true;
    this.#show({ kind: 'tool', id: label(id), name: label(name), target: label(toolTarget(input, this.#call.cwd)) });
  }

  toolResult(id: string, ok: boolean): void {
    this.#show({ kind: 'tool-result', id: label(id), ok });
  }

  /** The agent has ended its turn. By default its final message is what it said since its last tool call. */
  finish(text = this.#message): void {
    this.progress();
    this.flush();
    const message = copy(clipMiddle(mask(text), MAX_MESSAGE));
    const conclusive = this.#call.isConclusive?.(message) ?? true;
    // At the cap, the newest gives way, so that an early claim is not lost.
    const full = this.finalMessages.length === MAX_FINAL_MESSAGES;
    if (!full || conclusive || !this.concluded) this.finalMessages.splice(MAX_FINAL_MESSAGES - 1, 1, message);
    this.#message = '';
    this.resting = true;
    if (!conclusive) return;
    this.concluded = true;
    this.#watchdog.concluded();
  }

  /** For an engine whose end event runs all the turn's messages together, when only the last one counts. */
  finishWithin(whole: string): void {
    const last = this.#message.trim();
    this.finish(whole === '' || (last !== '' && whole.trimEnd().endsWith(last)) ? last : whole);
  }

  /** The turn has ended in an error. */
  fail(report: ErrorReport): void {
    this.resting = false;
    this.error = maskData(report);
  }

  /** The engine met an error and means to try again, after `delayMs` where it says so. */
  retry(report: ErrorReport, delayMs?: number): void {
    this.flush();
    const kind = kindOf(report);
    const now = Date.now();
    const wakesAt = delayMs && delayMs > LONGEST_PAUSE_MS ? now + delayMs : undefined;
    const resetsAt =
      kind === 'limit' ? (report.resetsAt ?? wakesAt ?? resetTimeIn(label(report.message), now)) : undefined;
    this.trouble = { ...maskData(report), kind, resetsAt };
    this.#show({ kind: 'retry', text: label(report.message) });
    this.#watchdog.retrying(this.trouble, delayMs);
  }

  /** Ends a process that would otherwise wait for ever. */
  hangUp(): void {
    this.#watchdog.hangUp();
  }

  /** Adds to the call's usage. Input tokens include cached ones. */
  spend(usage: Usage): void {
    for (const key of ['inputTokens', 'outputTokens', 'costUsd'] as const) {
      const amount = usage[key];
      if (amount !== undefined) this.usage[key] = (this.usage[key] ?? 0) + amount;
    }
  }

  #showText(text: string): void {
    const shown = printable(clipMiddle(mask(text), MAX_SHOWN))
      .replace(/^\n+/, '')
      .trimEnd();
    if (shown !== '') this.#show({ kind: 'text', text: copy(shown) });
  }
}
