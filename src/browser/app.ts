// Starts the project's app on a port of its own, and waits until it answers.
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App, Obstacle } from '../core/browser.ts';
import { formatDuration, SECOND } from '../core/duration.ts';
import { clipMiddle, printable } from '../core/text.ts';
import { Excerpt } from '../sys/output.ts';
import { type Exit, supervise } from '../sys/supervise.ts';

const LAST_LINES = 20;
/** An app may name another address first, such as that of its API. */
const OTHER_PORT_GRACE_MS = 15 * SECOND;

export interface RunningApp {
  url: string;
  obstacle?: Obstacle;
  stop(): Promise<unknown>;
}

export async function isTaken(url: string): Promise<boolean> {
  const { hostname, port, protocol } = new URL(url);
  const socket = net.connect({
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port) || (protocol === 'https:' ? 443 : 80),
  });
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

async function freePort(): Promise<number> {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  // It may still be taken on the other loopback address.
  return (await isTaken(`http://localhost:${port}`)) ? freePort() : port;
}

export async function startApp({ start, url: given = 'http://localhost:$PORT', timeoutMs }: App): Promise<RunningApp> {
  const port = String(await freePort());
  const url = given.replace(/\$PORT|\$\{PORT\}/g, port);
  if (await isTaken(url)) {
    const remedy = 'Stop that server, or make `app.start` listen on $PORT and remove `app.url`.';
    return {
      url,
      obstacle: { cause: 'address', text: `another server already answers at ${url}`, remedy },
      async stop() {},
    };
  }

  const excerpt = new Excerpt(32 * 1024);
  const child = supervise({
    command: 'sh',
    args: ['-c', start],
    cwd: process.cwd(),
    env: { PORT: port, BROWSER: 'none' },
    // Some servers end when their input does.
    keepStdin: true,
    onOutput: (chunk) => excerpt.push(chunk),
  });
  let exit: Exit | undefined;
  const ended = child.done.then((result) => (exit = result));
  function stop(): Promise<Exit> {
    child.stop();
    return ended;
  }
  async function failed(text: string, remedy: string): Promise<RunningApp> {
    await stop();
    const output = clipMiddle(printable(excerpt.text()).trim().split('\n').slice(-LAST_LINES).join('\n'), 3000);
    return { url, obstacle: { cause: 'app', text, remedy, output }, stop };
  }
  const otherAddress = () =>
    printable(excerpt.text())
      .match(/(?:localhost|127\.0\.0\.1|0\.0\.0\.0):\d+|\bport:? \d+/gi)
      ?.find((named) => !named.endsWith(new URL(url).port));

  let deadline = Date.now() + timeoutMs;
  while (!exit && Date.now() < deadline) {
    // The first page may have to be compiled, which takes a while.
    const signal = AbortSignal.timeout(Math.max(1, deadline - Date.now()));
    const response = await fetch(url, { signal, redirect: 'manual' }).catch(() => undefined);
    await response?.body?.cancel().catch(() => {});
    const status = response?.status;
    if (status === 500) return failed('the app answers 500 for its first page', 'Mend the error that it reports.');
    // A proxy answers 502 to 504 until the server behind it is up.
    if (status !== undefined && status < 500) return { url, stop };
    if (otherAddress() && !(await isTaken(url))) deadline = Math.min(deadline, Date.now() + OTHER_PORT_GRACE_MS);
    await sleep(50);
  }
  if (exit)
    return failed(
      `the app ended (${exit.signal ?? `exit ${exit.code}`}) before it answered: ${start}`,
      'Check `app.start` in the config. The command has to stay in the foreground.',
    );
  const other = !(await isTaken(url)) && otherAddress();
  return other
    ? failed(
        `the app does not listen at ${url}, but names ${other}`,
        'Pass $PORT to it in `app.start`, or set `app.url` to its address.',
      )
    : failed(
        `the app did not answer within ${formatDuration(timeoutMs)}`,
        'It has to listen on $PORT, or at `app.url`. If it is only slow, raise `app.timeout`.',
      );
}
