import type { NotifyTarget } from '../../core/config.ts';
import { errnoOf } from '../../core/errors.ts';
import { supervise } from '../../sys/supervise.ts';
import type { Notification } from './messages.ts';
import { ntfyRequest, ntfyUrl, plainText, type Request, webhookRequest } from './requests.ts';

export interface Delivery {
  /** Where a command runs. */
  cwd: string;
  signal: AbortSignal;
}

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

/** Returns why it failed, in words that quote nothing from the target, or undefined. */
export async function deliver(target: NotifyTarget, notification: Notification, delivery: Delivery) {
  try {
    if (target.command) return await runCommand(target.command, notification, delivery);
    const request = target.ntfy ? ntfyRequest(target.ntfy, notification) : webhookRequest(target, notification);
    return await post(request, delivery.signal);
  } catch (error) {
    if (delivery.signal.aborted) return 'it did not answer in time';
    const code = errnoOf(error) ?? 'an unknown error';
    return /^ERR_INVALID_(URL|PROTOCOL)/.test(code) ? 'its address is not an http or https URL' : code;
  }
}

/** Not `fetch`, which refuses `user:password@` in an address, and goes on connecting after an abort. */
async function post({ url, headers, body }: Request, signal: AbortSignal): Promise<string | undefined> {
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const options = { method: 'POST', headers: { 'User-Agent': 'ralph', ...headers }, agent: false, signal };
  const status = await new Promise<number>((resolve, reject) => {
    request(url, options, (response) => {
      resolve(response.statusCode ?? 0);
      response.destroy();
    })
      .on('error', reject)
      .end(body);
  });
  return status >= 200 && status < 300 ? undefined : `it answered with status ${status}`;
}

async function runCommand(command: string, notification: Notification, { cwd, signal }: Delivery) {
  signal.throwIfAborted();
  const { event, project, run, story = '', exitCode = '', title, message, next } = notification;
  const child = supervise({
    command: 'sh',
    args: ['-c', command],
    cwd,
    signal,
    input: `${plainText(notification)}\n`,
    env: {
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
  return startError ?? (killer ? `it was ended by ${killer}` : `it exited with ${code}`);
}
