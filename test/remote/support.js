import { once } from 'node:events';
import http from 'node:http';
import { onTestFinished } from 'vitest';
import { writeFile } from '../support/basics.js';

export const writeScript = (file, text) => writeFile(file, `#!/bin/sh\n${text}\n`, 0o755);

/** A server on loopback that keeps what it is sent. By default it answers 200. */
export async function startInbox(respond = (response) => response.end()) {
  const received = [];
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString('utf8');
    received.push({ method: request.method, path: request.url, headers: request.headers, body });
    respond(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}

/** Words that a shell, an option parser or a terminal might take for more than text. */
export const AWKWARD_WORDS = [
  '',
  'two  words',
  `it's "quoted"`,
  '$HOME `id` $(id)',
  'back\\slash\\',
  "\\'",
  'a;b|c&d>e',
  '*',
  '~',
  '=ls',
  '{a,b}',
  '!!',
  '#note',
  '%self',
  'line\nbreak\n',
  '\ttab',
  'naïve 日本語 🙂',
];
