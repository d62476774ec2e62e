import type { NotifyTarget } from '../../core/config.ts';
import { errnoOf } from '../../core/errors.ts';
import { httpRequest, isPassing } from '../../sys/http.ts';
import { supervise } from '../../sys/supervise.ts';
import type { Notification } from './messages.ts';
import { ntfyRequest, ntfyUrl, plainText, webhookRequest } from './requests.ts';

export interface Delivery {
  /** Where a command runs. */
  cwd: string;
  signal: AbortSignal;
  onRetryAfter(ms: number): void;
}

const COMMAND_MS = 15_000;
const CHECK = 'Check `notify` in your config.';

/** A target, without its secrets: a topic, a webhook's path and a command line may each be one. */
export function describeTarget({ ntfy, webhook }: NotifyTarget): string {
  if (!ntfy && !webhook) return 'the command';
  const kind = ntfy ? 'ntfy' : 'the webhook';
  try {
    return `${kind} at ${(ntfy ? ntfyUrl(ntfy) : new URL(webhook ?? '')).host}`;
  } catch {
    return kind;
  }
}

/** Returns why it failed and what to do, in words that quote nothing from the target, or undefined. */
export async function deliver(target: NotifyTarget, notification: Notification, delivery: Delivery) {
  try {
    if (target.command) return await runCommand(target.command, notification, delivery);
    const request = target.ntfy ? ntfyRequest(target.ntfy, notification) : webhookRequest(target, notification);
    const { signal, onRetryAfter } = delivery;
    // A message that arrives twice is better than none.
    const { status } = await httpRequest({ ...request, method: 'POST', repeatable: true, signal, onRetryAfter });
    if (status >= 200 && status < 300) return undefined;
    return `it answered with status ${status}. ${isPassing(status) ? 'The service is busy or down.' : CHECK}`;
  } catch (error) {
    if (delivery.signal.aborted) return 'it had not taken the message in time, when the run ended.';
    const code = errnoOf(error) ?? 'an unknown error';
    if (/^ERR_INVALID_(URL|PROTOCOL)/.test(code)) return `its address is not an http or https URL. ${CHECK}`;
    return `${code}. Check the network, HTTPS_PROXY and the address.`;
  }
}

async function runCommand(command: string, notification: Notification, { cwd, signal }: Delivery) {
  signal.throwIfAborted();
  const late = AbortSignal.timeout(COMMAND_MS);
  const { event, project, run, story = '', exitCode = '', title, message, next } = notification;
  const child = supervise({
    command: 'sh',
    args: ['-c', command],
    cwd,
    signal: AbortSignal.any([signal, late]),
    input: `${plainText(notification)}\n`,
    env: {
      // It is neither an agent nor a gate, so it has the forge's token too.
      ...process.env,
      RALPH_EVENT: event,
      RALPH_PROJECT: project,
      RALPH_RUN: run,
      RALPH_STORY_ID: story.replaceAll('\0', ''),
      RALPH_EXIT_CODE: String(exitCode),
      RALPH_TITLE: title,
      RALPH_MESSAGE: message,
      RALPH_NEXT: next,
    },
  });
  const { code, signal: killer, startError } = await child.done;
  if (code === 0) return undefined;
  signal.throwIfAborted();
  if (late.aborted) return `it did not end in time. ${CHECK}`;
  return `${startError ?? (killer ? `it was ended by ${killer}` : `it exited with ${code}`)}. ${CHECK}`;
}
