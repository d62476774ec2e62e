import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { encode } from 'uqr';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PATIENT } from '../support/basics.js';
import { signIn } from './client.js';
import { Machine } from './support.js';

let machine, shop, server, page;

beforeAll(async () => {
  machine = new Machine();
  shop = machine.project('shop', { stories: ['One', 'Two'] });
  server = await machine.serve({ flags: ['--allow-host', 'ralph.example.net'] });
  page = await signIn(server);
});
afterAll(() => machine.close());

describe('the command', () => {
  test('prints a link on loopback, and the same as a QR code', () => {
    expect(server.link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
    const { data } = encode(server.link, { border: 2 });
    const rows = server.output.split('\n').slice(0, Math.ceil(data.length / 2));
    const dark = rows.flatMap((row) => [' ▄', ' ▀'].map((marks) => [...row].map((mark) => marks.includes(mark))));
    expect(dark.slice(0, data.length)).toEqual(data);
  });

  test('has a new token each time, opens on the project of -p, and ends with a page still open', async () => {
    const second = await machine.serve({ flags: ['--json', '-p', 'Shop'] });
    const url = new URL(JSON.parse(second.output).url);
    expect(url.hash).toBe('#project=shop');
    expect(server.link).not.toContain(url.search);
    const stream = (await signIn(second)).listen('shop');
    await expect.poll(stream.view, PATIENT).toBeDefined();
    second.child.kill('SIGINT');
    expect((await second.exited).code).toBe(0);
  });

  test('explains a port that is taken, a bad address and an unknown project', async () => {
    const refusal = (...flags) => machine.ralph(['serve', ...flags]).exited;
    const saying = (text) => ({ code: 2, output: expect.stringContaining(text) });
    expect(await refusal('--listen', server.port)).toEqual(saying(`port ${server.port} is in use`));
    expect(await refusal('--listen', '')).toEqual(saying('is not an address'));
    expect(await refusal('-p', 'nope')).toEqual(saying('no project named "nope"'));
  });
});

describe('access', () => {
  const statusOf = async (resource, headers) => (await fetch(server.origin + resource, { headers })).status;

  test('trades the token for a cookie that scripts cannot read, and takes it out of the address', async () => {
    const { status, headers } = await fetch(server.link, { redirect: 'manual' });
    expect([status, headers.get('location')]).toEqual([303, '/']);
    expect(headers.get('set-cookie')).toMatch(/HttpOnly.*SameSite=Lax/);
  });

  test.each([
    '/',
    '/page.js',
    '/?token=wrong',
    '/api/projects',
    '/api/events?project=shop',
    '/api/report?project=shop',
  ])('refuses %s without the token', async (resource) => {
    expect(await statusOf(resource)).toBe(401);
    expect(await statusOf(resource, { cookie: `${page.cookie}x` })).toBe(401);
  });

  test('answers only to its own names', async () => {
    const asHost = async (host) => {
      const [response] = await once(http.get(server.origin, { headers: { host, cookie: page.cookie } }), 'response');
      return response.resume().statusCode;
    };
    const hosts = ['localhost:9000', 'ralph.example.net', 'other.example.net'];
    expect(await Promise.all(hosts.map(asHost))).toEqual([200, 200, 403]);
  });

  test('changes nothing for another origin, or for none', async () => {
    for (const headers of [{}, { origin: 'null' }, { origin: 'http://127.0.0.1:1' }]) {
      expect((await page.post('shop', { kind: 'done', story: 'US-001' }, headers)).status).toBe(403);
    }
    expect(await statusOf('/api/projects', { cookie: page.cookie, 'sec-fetch-site': 'same-site' })).toBe(403);
    expect(shop.plan()[0].passes).toBe(false);
  });

  test('sends its policy with pages and refusals alike', async () => {
    for (const cookie of [page.cookie, '']) {
      const policy = (await fetch(server.origin, { headers: { cookie } })).headers.get('content-security-policy');
      expect(policy).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
      expect(policy).not.toMatch(/unsafe|\*/);
    }
  });

  test('takes a project by its name, never by a path', async () => {
    expect((await page.get('report', { project: shop.root })).error.message).toContain('no project named');
  });

  test.each([
    ['{', 400, 'not JSON'],
    [{ kind: 'start', engineCommand: 'true' }, 400, 'cannot set engineCommand'],
    [{ kind: 'pause' }, 400, 'No run is going on'],
    [{ kind: 'skip', story: 'US-404' }, 400, 'no story US-404'],
  ])('explains what is wrong with %j', async (request, status, message) => {
    expect(await page.post('shop', request)).toMatchObject({
      status,
      error: { message: expect.stringContaining(message) },
    });
  });
});

describe('projects', () => {
  test('lists a broken or missing one beside the others, and the one that it was started in', async () => {
    const broken = machine.project('broken', { stories: [], files: { 'prd.json': '{"userStories": [' } });
    const here = machine.project('here', { stories: ['One'], registered: false });
    machine.register('gone', path.join(machine.home, 'gone'));
    const local = await signIn(await machine.serve({ cwd: path.join(here.root, 'src') }));
    expect(await local.get('projects')).toMatchObject([
      { name: 'here', total: 1 },
      { name: 'broken', fault: { message: expect.stringContaining('prd.json') } },
      { name: 'gone', fault: { message: expect.stringContaining('is gone') } },
      { name: 'shop', total: 2, done: 0, run: null },
    ]);
    expect(fs.existsSync(path.join(here.root, '.git/ralph'))).toBe(false);

    const stream = local.listen('broken');
    await expect.poll(() => stream.view()?.fault, PATIENT).toBeDefined();
    broken.write({ 'prd.json': { userStories: [{ id: 'A', title: 'Mended', passes: false }] } });
    await expect.poll(() => stream.view().status?.stories, PATIENT).toMatchObject([{ title: 'Mended' }]);
  });

  test('edits the plan and keeps notes between runs', async () => {
    const blog = machine.project('blog', { stories: ['One', 'Two'] });
    const stream = page.listen('blog');
    await page.post('blog', { kind: 'add', story: { title: 'Say "$HOME"', criteria: ['It is said'] } });
    await page.post('blog', { kind: 'done', story: 'US-001' });
    await page.post('blog', { kind: 'split', story: 'US-002', parts: [{ title: 'Left' }, { title: 'Right' }] });
    await page.post('blog', { kind: 'say', text: 'Mind the gap' });
    expect(blog.plan()).toMatchObject([
      { passes: true },
      { title: 'Left' },
      { title: 'Right' },
      { title: 'Say "$HOME"' },
    ]);
    expect(await page.get('story', { project: 'blog', story: 'US-003' })).toEqual({
      criteria: ['It is said'],
      attempts: [],
      earlierDiffs: [],
    });
    await expect.poll(stream.view, PATIENT).toMatchObject({ notes: ['Mind the gap'], status: { done: 1, total: 4 } });
  });
});
