// A stand-in for GitHub's REST API, which answers as its documentation says. The real gh reaches it over a Unix socket.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const PAGE = 2;

/** `routes` has a value or a function for each "METHOD path". A function gets the body, and may return `reply(...)`. */
export async function startGitHub(socket, routes) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, 'https://api.github.com');
    const body = JSON.parse((await text(request)) || 'null');
    const name = `${request.method} ${url.pathname.replace('/repos/acme/shop/', '')}`;
    const route = routes[name] ?? routes[name.replace(/[\da-f]{40}/, 'SHA')] ?? reply(404, { message: 'Not Found' });
    const value = typeof route === 'function' ? route(body, url.searchParams) : route;
    let { status, data, headers } = value instanceof Reply ? value : reply(200, value);
    if (Array.isArray(data)) {
      const page = Number(url.searchParams.get('page') ?? 1);
      url.searchParams.set('page', page + 1);
      if (data.length > page * PAGE) headers = { link: `<${url}>; rel="next"` };
      data = data.slice((page - 1) * PAGE, page * PAGE);
    }
    const content = typeof data === 'string' ? data : JSON.stringify(data);
    const etag = `W/"${createHash('sha1')
      .update(content + headers.link)
      .digest('hex')}"`;
    if (status === 200 && request.headers['if-none-match'] === etag) status = 304;
    requests.push({ name, body, status, token: request.headers.authorization });
    const type = typeof data === 'string' ? 'text/plain' : 'application/json';
    response.writeHead(status, { 'content-type': type, etag, ...headers }).end(status === 304 ? undefined : content);
  });
  await once(server.listen(socket), 'listening');
  onTestFinished(() => void server.close());
  return requests;
}

class Reply {}
export const reply = (status, data, headers = {}) => Object.assign(new Reply(), { status, data, headers });
