// What each service is sent. All of them show the text as it is: no markup, and nobody is mentioned.
import type { NotifyOn, NotifyTarget } from '../../core/config.ts';
import type { Notification } from './messages.ts';

export interface Request {
  url: URL;
  headers: Record<string, string>;
  body: string;
}

export const plainText = ({ title, message, next }: Notification): string => `${title}\n${message}\n${next}`;

const NTFY_LOOKS: Record<NotifyOn, { Tags: string; Priority: string }> = {
  finish: { Tags: 'checkered_flag', Priority: 'default' },
  block: { Tags: 'raised_hand', Priority: 'high' },
  limit: { Tags: 'hourglass', Priority: 'low' },
  failure: { Tags: 'rotating_light', Priority: 'high' },
};

/** ntfy decodes RFC 2047, so text that only looks encoded has to be encoded too. */
const headerValue = (text: string): string =>
  /^[ -~]*$/.test(text) && !text.includes('=?') ? text : `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`;

/** A bare topic is on ntfy.sh. */
export function ntfyUrl(topic: string): URL {
  if (topic.includes('://')) return new URL(topic);
  return new URL(topic.includes('/') ? `https://${topic}` : `https://ntfy.sh/${topic}`);
}

export function ntfyRequest(topic: string, { event, title, message, next }: Notification): Request {
  return {
    url: ntfyUrl(topic),
    headers: { 'Content-Type': 'text/plain; charset=utf-8', Title: headerValue(title), ...NTFY_LOOKS[event] },
    body: `${message}\n${next}`,
  };
}

const DISCORD_SUPPRESS_EMBEDS = 4;

const SHAPES = {
  json: (notification: Notification) => ({ ...notification, text: plainText(notification) }),
  slack: (notification: Notification) => ({
    text: plainText(notification).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  }),
  // Nothing is markup in a code block, and an invisible space keeps the text from closing it.
  discord: (notification: Notification) => ({
    content: `\`\`\`\n${plainText(notification)
      .replace(/`(?=``)/g, '`\u200b')
      .slice(0, 1990)}\n\`\`\``,
    allowed_mentions: { parse: [] },
    flags: DISCORD_SUPPRESS_EMBEDS,
  }),
};

export function guessFormat({ hostname, pathname }: URL): keyof typeof SHAPES {
  if (/(^|\.)discord(app)?\.com$/.test(hostname)) return pathname.endsWith('/slack') ? 'slack' : 'discord';
  return /^hooks\.slack(-gov)?\.com$/.test(hostname) ? 'slack' : 'json';
}

export function webhookRequest({ webhook = '', format }: NotifyTarget, notification: Notification): Request {
  const url = new URL(webhook);
  const body = JSON.stringify(SHAPES[format ?? guessFormat(url)](notification));
  return { url, headers: { 'Content-Type': 'application/json' }, body };
}
