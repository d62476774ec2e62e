import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFile } from '../../support/basics.js';
import { project } from '../../support/project.js';
import { reply, startGitHub } from './github.js';

const HOME = 'https://github.com/acme/shop';
const BRANCH = 'ralph/issue-1';
const by = (login, id, body, more) => ({ id, body, user: { login }, html_url: `${HOME}/pull/9#${id}`, ...more });
const issue = (login, number) =>
  by(login, number, `- [ ] Point ${number}`, {
    number,
    title: `Wish ${number}`,
    state: 'open',
    labels: [{ name: 'Ralph' }],
    html_url: `${HOME}/issues/${number}`,
  });

test('the whole way with the real gh, from an organisation’s fork', async () => {
  const p = project({ 'prd.json': null }, { env: { GH_TELEMETRY: '0', GH_NO_UPDATE_NOTIFIER: '1' } });
  p.link('gh');
  const socket = path.join(p.dir, 'api');
  writeFile(path.join(p.env.HOME, '.config/gh/config.yml'), `version: 1\nhttp_unix_socket: ${socket}\n`);
  for (const [name, url] of Object.entries({ origin: 'git@github.com:acme/fork.git', upstream: HOME })) {
    p.git('clone', '-q', '--bare', '.', `../${name}.git`);
    p.git('remote', 'add', name, url);
    p.git('config', `url.${p.at(`../${name}.git`)}.insteadOf`, url);
  }

  const [pulls, conversation] = [[], []];
  const onLines = [
    by('will', 31, 'Rename this', {
      path: 'src/1.txt',
      line: 1,
      diff_hunk: '@@ -0,0 +1 @@\n+good',
      pull_request_review_id: 21,
    }),
    by('rita', 32, 'READER', { in_reply_to_id: 31, pull_request_review_id: 21 }),
    by('will', 30, 'SETTLED', { path: 'src/1.txt', pull_request_review_id: 21 }),
    by('will', 33, 'UNSENT', { path: 'src/1.txt', pull_request_review_id: 22 }),
  ];
  const pull = () => ({
    ...pulls[0],
    number: 9,
    html_url: `${HOME}/pull/9`,
    base: { ref: 'main' },
    head: { sha: p.git('-C', '../origin.git', 'rev-parse', BRANCH), repo: { full_name: 'acme/fork' } },
  });
  const invalid = (message) => reply(422, { message: 'Validation Failed', errors: [{ message }] });
  const limits = [reply(403, { message: 'You have exceeded a secondary rate limit' }, { 'retry-after': '1' })];
  const labelled = [
    { event: 'labeled', actor: { login: 'will' }, label: { name: 'ralph' }, created_at: '2026-01-02T00:00:00Z' },
  ];
  const checks = [{ id: 5, name: 'build', conclusion: 'failure', app: { slug: 'github-actions' } }];
  const routes = {
    'GET /user': { login: 'me' },
    'GET /repos/acme/fork': { default_branch: 'main', parent: { full_name: 'acme/shop' } },
    'GET /repos/acme/shop': { default_branch: 'main' },
    'GET collaborators/will/permission': { permission: 'write' },
    'GET collaborators/rita/permission': { permission: 'read' },
    'GET issues': () => limits.pop() ?? [{ ...issue('will', 3), pull_request: {} }, issue('rita', 2), issue('rita', 1)],
    'POST issues': reply(403, { message: 'Resource not accessible by personal access token' }),
    'GET issues/1': issue('rita', 1),
    'GET issues/1/comments': [],
    'GET issues/1/events': labelled,
    'GET issues/2/events': labelled,
    'POST /graphql': ({ variables }) => ({
      data: {
        repository: {
          pullRequest: { reviewThreads: { nodes: [{ isResolved: true, comments: { nodes: [{ databaseId: 30 }] } }] } },
          issue: { lastEditedAt: variables.number === 2 ? '2026-01-03T00:00:00Z' : null },
        },
      },
    }),
    'GET pulls': (_, query) => (pulls[0]?.state === query.get('state') ? [pull()] : []),
    'POST pulls': (body) => {
      if (!body.head) return invalid('head is missing');
      if (body.draft) return invalid('Draft pull requests are not supported in this repository.');
      pulls.push({ ...body, sent: body, state: 'open' });
      return reply(201, pull());
    },
    'GET pulls/9': pull,
    'PATCH pulls/9': (body) => Object.assign(pulls[0], body),
    'GET issues/9/comments': conversation,
    // The comment arrives, and the answer is lost.
    'POST issues/9/comments': ({ body }) => conversation.push(by('me', 40, body)) && reply(502, 'Bad gateway'),
    'GET pulls/9/reviews': [by('will', 21, '', { state: 'COMMENTED' }), by('will', 22, 'UNSENT', { state: 'PENDING' })],
    'GET pulls/9/comments': onLines,
    'POST pulls/9/comments/31/replies': ({ body }) =>
      reply(201, { id: onLines.push(by('me', 34, body, { in_reply_to_id: 31 })) }),
    'GET commits/SHA/check-runs': () => ({ check_runs: conversation.length > 0 ? [] : checks }),
    'GET commits/SHA/status': { statuses: [] },
    'GET actions/jobs/5/logs': `FIRST LINE\n${'more\n'.repeat(5000)}\x1b[31mexpected 2, got 3\x1b[0m\n`,
  };
  const requests = await startGitHub(socket, routes);
  p.script((a) => {
    a.write(`src/${a.n}.txt`, 'good\n');
    a.claim();
  });

  expect(await p.exits(2, 'run', '--label', 'ralph')).toContain('gh auth login');
  p.env.GH_TOKEN = 'made-up-for-this-test';
  expect(await p.exits(2, 'run', '--label', 'ralph')).toMatch(/rate limit.*Resource not accessible/s);
  expect([p.calls(), p.changes()]).toEqual([[], []]);
  routes['POST issues'] = invalid('title is missing');
  expect(await p.exits(0, 'run', '--label', 'ralph', '--proof', 'off')).toContain('Left out #2');

  expect(await p.exits(1, 'pr', '--once', '--max-cost', '1')).toContain('Spent $1.00 of a budget of $1.00');
  expect(pulls[0].sent).toMatchObject({
    head: `acme:${BRANCH}`,
    head_repo: 'acme/fork',
    base: 'main',
    body: expect.stringContaining('Closes #1'),
  });
  expect(onLines[4].body).toContain(p.git('-C', '../origin.git', 'rev-parse', BRANCH));
  await p.exits(0, 'pr', '--once');
  expect(conversation).toMatchObject([{ body: expect.stringContaining(p.git('rev-parse', 'HEAD')) }]);
  const told = JSON.stringify(p.calls());
  expect([p.asked(), told]).toEqual([['issue-1', 'task', 'task'], expect.stringContaining('expected 2, got 3')]);
  expect(told).not.toMatch(/READER|SETTLED|UNSENT|FIRST LINE|made-up-for-this-test/);
  expect(requests.some(({ status }) => status === 304)).toBe(true);

  pulls[0].state = 'closed';
  expect(await p.exits(0, 'pr', '--follow')).toContain('is closed');
});
