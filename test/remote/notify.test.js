import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createNotifier } from '../../src/app/notify/index.ts';
import { guessFormat, ntfyUrl } from '../../src/app/notify/requests.ts';
import { addProject } from '../../src/app/projects.ts';
import { MINUTE } from '../../src/core/duration.ts';
import { fold } from '../../src/core/fold.ts';
import { NO_MEMORY } from '../../src/core/memory.ts';
import { PATIENT } from '../support/basics.js';
import { CONFIG, plan, project } from '../support/project.js';
import { isAlive, scratchDir } from '../sys/support.js';
import { startInbox } from './support.js';

const DONE = { type: 'run-ended', reason: 'done', exitCode: 0, message: 'Every story is done.' };
const attemptEnded = (outcome) => ({ type: 'attempt-ended', story: 'US-001', outcome });
const blocked = (reason) => attemptEnded({ kind: 'blocked', reason });
const HEALTHY = { type: 'agent-ended', story: 'US-001', role: 'implement', engine: 'claude', healthy: true, usage: {} };

beforeEach(() => {
  vi.stubEnv('XDG_CONFIG_HOME', scratchDir());
  onTestFinished(() => vi.unstubAllEnvs());
});

/** A run of one story, whose events the test makes up. */
function startRun(targets, { project = 'shop' } = {}) {
  const root = scratchDir();
  const problems = [];
  const notifier = createNotifier(targets, (text) => problems.push(text), root);
  let [state, at] = [undefined, 0];
  function emit(...bodies) {
    for (const body of bodies) {
      state = fold(state, { ...body, at });
      notifier.observe({ ...body, at }, state);
    }
  }
  emit({
    type: 'run-started',
    run: 'the-run',
    project,
    options: {},
    settings: { source: 'plan', maxAttempts: 3 },
    gates: [],
    stories: [{ id: 'US-001', title: 'Take payments', state: 'open', dependsOn: [] }],
    memory: NO_MEMORY,
  });
  return {
    root,
    problems,
    emit,
    flush: notifier.flush,
    /** The engine fails, and the run waits for as long as it then would. */
    waitOut(kind) {
      emit(attemptEnded({ kind: 'deferred', engine: 'claude', failure: { kind, message: 'no' } }));
      const { until } = state.engines[0];
      emit({ type: 'wait-started', until, reason: `claude: ${kind}` });
      at = until;
      return at;
    },
  };
}

async function bodiesAt(inbox, count) {
  await vi.waitFor(() => expect(inbox.received).toHaveLength(count), PATIENT);
  return inbox.received.map(({ body }) => JSON.parse(body));
}

describe('what is sent', () => {
  test('ntfy gets a title, a priority, the login from its address, and a line that answers from anywhere', async () => {
    const inbox = await startInbox();
    const run = startRun([{ ntfy: `${inbox.url.replace('//', '//me:s%40fe@')}/nights` }], { project: 'café' });
    addProject(run.root, 'my shop');
    vi.stubEnv('RALPH_REACHED_AS', 'desktop');
    run.emit(blocked('needs\n\x1b[31ma key; ask ralph about it'));
    await vi.waitFor(() => expect(inbox.received).toHaveLength(1), PATIENT);
    expect(inbox.received[0]).toMatchObject({
      method: 'POST',
      path: '/nights',
      headers: {
        title: `=?UTF-8?B?${Buffer.from('café: US-001 is blocked').toString('base64')}?=`,
        priority: 'high',
        authorization: `Basic ${btoa('me:s@fe')}`,
      },
      body: `Take payments: needs a key; ask ralph about it
Answer with: ralph --host desktop -p 'my shop' story retry US-001 "ANSWER"`,
    });
  });

  test('a webhook gets the facts as JSON', async () => {
    const inbox = await startInbox();
    startRun([{ webhook: inbox.url }]).emit(DONE);
    expect((await bodiesAt(inbox, 1))[0]).toEqual({
      event: 'finish',
      project: 'shop',
      run: 'the-run',
      exitCode: 0,
      title: 'shop: finished',
      message: 'Every story is done. (0 of 1 done, 0s)',
      next: 'See what happened with: ralph report',
      text: expect.stringMatching(/^shop: finished\nEvery.*\nSee/),
    });
  });

  test('an agent’s words mention nobody in Slack or Discord, and fit', async () => {
    const [slack, discord] = [await startInbox(), await startInbox()];
    const run = startRun([
      { webhook: slack.url, format: 'slack' },
      { webhook: discord.url, format: 'discord' },
    ]);
    run.emit(blocked(`<!channel> @everyone ${'`'.repeat(5000)}`));
    const [[toSlack], [toDiscord]] = [await bodiesAt(slack, 1), await bodiesAt(discord, 1)];
    expect(toSlack).toMatchObject({ text: expect.stringContaining('&lt;!channel&gt;'), mrkdwn: false });
    expect(toDiscord.allowed_mentions).toEqual({ parse: [] });
    expect(toDiscord.content.length).toBeLessThanOrEqual(2000);
    expect(toDiscord.content.match(/```/g)).toHaveLength(2);
  });

  test('a command gets the text on its input and in variables, never as code', async () => {
    const run = startRun([{ command: 'cat > draft; echo "$RALPH_EVENT $RALPH_STORY_ID" >> draft; mv draft told' }]);
    run.emit(blocked('$(touch made) `touch made`'));
    await vi.waitFor(() => expect(fs.readdirSync(run.root)).toEqual(['told']), PATIENT);
    expect(fs.readFileSync(path.join(run.root, 'told'), 'utf8')).toMatch(
      /^shop: US-001 is blocked\nTake payments: \$\(touch made\) `touch made`\n.*\nblock US-001\n$/,
    );
  });

  test('addresses are read as people write them', () => {
    expect(['nights', 'ntfy.example/nights'].map((topic) => ntfyUrl(topic).href)).toEqual([
      'https://ntfy.sh/nights',
      'https://ntfy.example/nights',
    ]);
    const hooks = ['hooks.slack.com/a', 'discord.com/api/webhooks/1/a', 'discord.com/a/slack', 'notdiscord.com'];
    expect(hooks.map((hook) => guessFormat(new URL(`https://${hook}`)))).toEqual(['slack', 'discord', 'slack', 'json']);
  });
});

describe('when it is sent', () => {
  async function titlesAfter(act, on) {
    const inbox = await startInbox();
    const run = startRun([{ webhook: inbox.url, on }]);
    act(run);
    await run.flush();
    expect(run.problems).toEqual([]);
    return inbox.received.map(({ body }) => JSON.parse(body).title).sort();
  }
  const ENGINE_LOST = { ...DONE, reason: 'engine', exitCode: 3 };

  test('`on` picks the events, and whoever wants the finish hears of a failure too', async () => {
    const act = (run) => run.emit(blocked('why'), ENGINE_LOST);
    expect(await titlesAfter(act, ['block'])).toEqual(['shop: US-001 is blocked']);
    expect(await titlesAfter(act, ['finish'])).toEqual(['shop: the engine is unusable']);
    expect(await titlesAfter((run) => run.emit(DONE), ['failure'])).toEqual([]);
  });

  test('a block is told once, whether the agent said so or used up its attempts', async () => {
    const shelved = (cause) => ({ type: 'story-shelved', story: 'US-001', cause, reason: 'red', outcome: {} });
    expect(await titlesAfter((run) => run.emit(blocked('why'), shelved('blocked')))).toHaveLength(1);
    expect(await titlesAfter((run) => run.emit(shelved('attempts')))).toHaveLength(1);
  });

  test('a limit is told once however often it is probed, and again when it comes back', async () => {
    const titles = await titlesAfter((run) => {
      for (let probe = 0; probe < 4; probe++) run.waitOut('limit');
      run.emit(HEALTHY);
      run.waitOut('limit');
    });
    expect(titles).toEqual(Array(2).fill('shop: waiting for a usage limit'));
  });

  test('an outage is told only when it lasts', async () => {
    const lasting = (ms) => (run) => {
      while (run.waitOut('outage') < ms);
    };
    expect(await titlesAfter(lasting(MINUTE))).toEqual([]);
    expect(await titlesAfter(lasting(60 * MINUTE))).toEqual(['shop: waiting out an outage']);
  });

  test('Ctrl+C is not told, and a hang-up is', async () => {
    const interrupted = (exitCode) => (run) => run.emit({ ...DONE, reason: 'interrupted', exitCode });
    expect(await titlesAfter(interrupted(130))).toEqual([]);
    expect(await titlesAfter(interrupted(129))).toEqual(['shop: interrupted']);
  });
});

test('targets that fail or hang are reported without their secrets, and the others are still told', async () => {
  const [good, silent] = [await startInbox(), await startInbox(() => {})];
  const refusing = await startInbox((response) => response.writeHead(403).end());
  const dropping = await startInbox((response) => response.destroy());
  const run = startRun([
    ...[silent, refusing, dropping].map(({ url }) => ({ webhook: `${url}/secret` })),
    { webhook: 'secret' },
    { command: 'exit 7 # secret' },
    { command: 'echo $$ > pid; exec sleep 600' },
    { webhook: good.url },
  ]);
  run.emit(DONE);
  await bodiesAt(good, 1);
  await vi.waitFor(() => expect(run.problems).toHaveLength(3), PATIENT);
  await run.flush();
  await vi.waitFor(() => expect(run.problems).toHaveLength(6), PATIENT);
  const said = run.problems.join('\n');
  for (const why of ['status 403', 'not an http', 'exited with 7', 'in time']) expect(said).toContain(why);
  expect(said).not.toContain('secret');
  expect(isAlive(Number(fs.readFileSync(path.join(run.root, 'pid'), 'utf8')))).toBe(false);
});

/** An inbox that gives these answers, and then takes the message. */
const inboxAfter = (...answers) => startInbox((response) => (answers.shift() ?? ((rest) => rest.end()))(response));
const busy = (status, after) => (response) => response.writeHead(status, after && { 'Retry-After': after }).end();

test('a busy or broken service is tried again, and the end of the run waits for the time that it names', async () => {
  const inboxes = [
    await inboxAfter(busy(429, '4')),
    await inboxAfter(busy(503, new Date(0).toUTCString()), busy(429, '0')),
    await inboxAfter(busy(502)),
    await inboxAfter((response) => response.destroy()),
    await inboxAfter(busy(429, '86400')),
  ];
  const run = startRun(inboxes.map(({ url }) => ({ webhook: url })));
  run.emit(DONE);
  await run.flush();
  expect(inboxes.map(({ received }) => received.length)).toEqual([2, 3, 2, 2, 1]);
  expect(run.problems).toEqual([expect.stringMatching(/status 429\. The service is busy or down\.$/)]);
});

test('HTTP_PROXY carries a message, unless NO_PROXY names its host', async () => {
  const [proxy, proxied, direct] = [await startInbox(), await startInbox(), await startInbox()];
  vi.stubEnv('http_proxy', new URL(proxy.url).host);
  vi.stubEnv('no_proxy', new URL(direct.url).host);
  const run = startRun([{ webhook: `${proxied.url}/hook` }, { webhook: direct.url }]);
  run.emit(DONE);
  await Promise.all([bodiesAt(proxy, 1), bodiesAt(direct, 1)]);
  expect(proxied.received).toEqual([]);
});

test('HTTPS_PROXY is asked for a tunnel, with its login', async () => {
  const asked = [];
  const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
    asked.push([url, headers['proxy-authorization']]);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close());
  const { host } = new URL((await startInbox()).url);
  vi.stubEnv('https_proxy', `http://me:pw@127.0.0.1:${proxy.address().port}`);
  vi.stubEnv('no_proxy', 'other.test');
  const run = startRun([{ webhook: `https://${host}/hook` }]);
  run.emit(DONE);
  await vi.waitFor(() => expect(run.problems).toHaveLength(1), PATIENT);
  expect(asked).toEqual([[host, `Basic ${btoa('me:pw')}`]]);
});

test('the built command delivers too', async () => {
  const inbox = await inboxAfter(busy(429, '0'));
  const p = project({ 'prd.json': plan(1), '.ralph/config.yaml': `${CONFIG}notify:\n  - webhook: ${inbox.url}\n` });
  await p.exits(0, 'run');
  expect(inbox.received.map(({ body }) => JSON.parse(body).event)).toEqual(['finish', 'finish']);
});
