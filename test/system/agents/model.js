// A scripted model. Each request is answered with the step at the number of tool results that it holds, so every
// fresh agent starts at the first step. A step is { text }, { shell, text?, extra? } or one of the `faults`.
import { once } from 'node:events';
import http from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { formatFor, toolsOf } from './wire-formats.js';

const SHELL_TOOL = /^(bash|exec_command|shell_command|run_shell_command)$/i;

const fault = (status, type, message, headers = {}) => ({
  fault: { status, headers, body: { type: 'error', error: { type, message } } },
});

export const faults = {
  badKey: () => fault(401, 'authentication_error', 'invalid x-api-key'),
  /** A Claude subscription's limit. `resetsAt` is in epoch seconds. */
  usageLimit: (resetsAt) =>
    fault(429, 'rate_limit_error', "This request would exceed your account's rate limit.", {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': resetsAt,
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-5h-status': 'rejected',
      'anthropic-ratelimit-unified-5h-reset': resetsAt,
      'anthropic-ratelimit-unified-5h-utilization': 1,
      'retry-after': 7200,
    }),
};

function shellCall({ shell, extra }, tools) {
  const { name, takes } = tools.find((tool) => SHELL_TOOL.test(tool.name));
  const description = takes.includes('description') && { description: 'Run a command' };
  return { name, args: { [takes.includes('cmd') ? 'cmd' : 'command']: shell, ...description, ...extra } };
}

/** `script` is a list of steps, or a function from { raw, step, at } to one step. `requests` collects those objects. */
export async function startModel(socket, script) {
  const requests = [];
  const stepFor = typeof script === 'function' ? script : ({ step }) => script[Math.min(step, script.length - 1)];

  async function answer(request, response) {
    const raw = await readAll(request);
    const json = (status, body, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    if (/count_?tokens/i.test(request.url)) return json(200, { input_tokens: 1000, totalTokens: 1000 });
    const format = request.method === 'POST' && formatFor(request.url);
    if (!format) return json(404, { error: { message: 'not scripted' } });

    const body = JSON.parse(raw);
    const tools = toolsOf(body);
    const asked = { raw, url: request.url, step: format.toolResults(body).length, at: Date.now() };
    // A request without tools is the CLI's own, for a title or a summary.
    if (tools.length > 0) requests.push(asked);
    const step = tools.length > 0 ? stepFor(asked) : { text: 'A side answer.' };
    if (step.fault) return json(step.fault.status, step.fault.body, step.fault.headers);

    const call = step.shell && shellCall(step, tools);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of format.events({
      id: `${asked.at}_${requests.length}`,
      model: body.model,
      text: step.text,
      call,
    })) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  const server = http.createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await once(server.listen(socket), 'listening');
  return {
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
