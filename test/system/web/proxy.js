// A poor connection between the browser and the server, on loopback.
import { once } from 'node:events';
import http from 'node:http';
import { onTestFinished } from 'vitest';

export async function onLoopback(listener) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close().closeAllConnections());
  return `http://127.0.0.1:${listener.address().port}`;
}

/**
 * `faults` says what happens to requests for a path, or for `*`: they `stall` for good, are `dropped`, or reach the
 * server and have their `reply lost`.
 */
export async function poorConnection(server) {
  const open = new Set();
  const proxy = {
    faults: {},
    /** Each request's path, and what happened to it. */
    seen: [],
    /** What is under way stays open, and nothing more arrives. */
    goQuiet() {
      proxy.faults = { '*': 'stall' };
      for (const reply of open) reply.unpipe();
    },
    cut() {
      proxy.faults = { '*': 'dropped' };
      listener.closeAllConnections();
    },
    mend() {
      proxy.faults = {};
    },
  };
  const listener = http.createServer((request, response) => {
    const { url: path, method, headers } = request;
    const [resource] = path.split('?');
    const fault = proxy.faults[resource] ?? proxy.faults['*'];
    proxy.seen.push(`${resource} ${fault ?? 'passed'}`);
    if (fault === 'stall') return;
    if (fault === 'dropped') return response.destroy();
    const onward = http.request({ host: '127.0.0.1', port: server.port, path, method, headers }, (reply) => {
      // After the headers, or the browser would send the request again by itself.
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      if (fault === 'reply lost') return response.socket.end();
      open.add(reply.on('error', () => response.destroy()));
      reply.pipe(response);
    });
    request.pipe(onward.on('error', () => response.destroy()));
    response.on('close', () => onward.destroy());
  });
  proxy.link = `${await onLoopback(listener)}/${new URL(server.link).search}`;
  return proxy;
}
