import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { intentOf } from '../../src/app/follow/intent.ts';
import { requestsIn } from '../../src/app/follow/requests.ts';
import { trialMerge } from '../../src/app/follow/trial-merge.ts';
import { keysOf, post, quoted } from '../../src/app/forge/posts.ts';
import { dependenciesIn, storyOf } from '../../src/app/issues/story.ts';
import { closingLines } from '../../src/app/pr/body.ts';
import { gitOf, openProject } from '../../src/config/project.ts';
import { recall } from '../../src/core/memory.ts';
import { outlinesOf } from '../../src/core/plan.ts';
import { addressOf } from '../../src/forges/address.ts';
import { rememberSite, siteOf, tokenFor } from '../../src/forges/gitea-site.ts';
import { parsePlan, renderPlan } from '../../src/plan/index.ts';
import { plan, project } from '../support/project.js';

const ISSUE = 'https://git.example/me/shop/issues/12';

test.each([
  ['http://al:pw@127.0.0.1:3000/git/me/shop.git/', '127.0.0.1', 'http://127.0.0.1:3000/git'],
  ['https://GitHub.com/me/shop', 'github.com', 'https://github.com'],
  ['git@git.example:me/shop.git', 'git.example', undefined],
  ['ssh://git@git.example:2222/me/shop.git', 'git.example', undefined],
])('%s is an address', (url, hostname, site) => {
  expect(addressOf(url)).toMatchObject({ hostname, site, repo: 'me/shop' });
});

test('a folder is no address', () => {
  for (const url of ['/srv/me/shop.git', '../me/shop', 'file:///me/shop', 'https://host/shop', 'ext::sh a/b'])
    expect(addressOf(url)).toBeUndefined();
});

test('a token stays with the server where it has worked, which an ssh remote then finds', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('XDG_STATE_HOME', project({}, { empty: true }).dir)
    .stubEnv('GITEA_TOKEN', 'abc')
    .stubEnv('GITEA_URL', '');
  const ssh = addressOf('git@git.example:me/shop');
  expect(siteOf(ssh, [])).toBe('https://git.example');
  rememberSite('abc', 'http://git.example:3000');
  expect([siteOf(ssh, []), tokenFor('http://git.example:3000')]).toEqual(['http://git.example:3000', 'abc']);
  expect(() => tokenFor('https://other.example')).toThrow('does not send it');
  vi.stubEnv('GITEA_URL', 'https://other.example/');
  expect(tokenFor('https://other.example')).toBe('abc');
});

test('an issue’s open boxes are criteria, and code names no dependency', () => {
  const body =
    '- [x] I have searched\n- [ ] Takes `cards`\n  * [ ] and cash\n\n```\n- [ ] no\ndepends on #7\n```\n<!-- unseen -->';
  const story = storyOf({ number: 12, title: 'Pay', url: ISSUE, body }, []);
  expect([story.criteria, story.description.includes('unseen')]).toEqual([['Takes `cards`', 'and cash'], false]);
  expect(
    dependenciesIn(`${body}\n\n**Depends on:** #1, #2 and #3. See #4. Does not depend on #6.\n\nBlocked by\n- #5`),
  ).toEqual([1, 2, 3, 5]);
});

test('an issue’s story is from outside with no journal, also in parts, and closes the issue when all have landed', async () => {
  const text = renderPlan({ stories: [storyOf({ number: 12, title: 'Pay', url: ISSUE, body: '' }, [])] }, 'json');
  const parsed = (await parsePlan('prd.json', Buffer.from(text)))
    .split('issue-12', [{ title: 'A' }, { title: 'B' }])
    .add({ title: 'Mine' });
  const stories = recall(outlinesOf(parsed), []);
  expect(stories.map(({ id, source }) => [id, source])).toEqual([
    ['issue-12a', 'outside'],
    ['issue-12b', 'outside'],
    ['US-001', undefined],
  ]);
  const landed = stories.map((story) => ({ ...story, state: 'done', landings: [{ commit: 'c' }] }));
  expect(closingLines([landed[0], stories[1]])).toEqual([]);
  expect([closingLines(landed, 'Me/shop'), closingLines(landed, 'acme/shop')]).toEqual([
    ['Closes #12'],
    ['Closes me/shop#12'],
  ]);
});

test.each(
  Object.entries({
    nothing: [
      'Thanks!',
      'LGTM 👍',
      ':+1:',
      '+1',
      'Looks good to me, thank you @ralph',
      '> Rename it\n\nNice, thanks for the quick fix.',
    ],
    question: [
      'Why is this async?',
      'Thanks! Is `a?.b` safe here?',
      'Could you explain the retry',
      'What happens if it is null? I wonder.',
    ],
    change: [
      'Rename this',
      'Can you use a map?',
      'Thanks, but this is not good',
      'Why? Remove it.',
      'Looks good. Fix it.',
      '```suggestion\nx\n```',
      'これを直して',
    ],
  }).flatMap(([intent, texts]) => texts.map((text) => [text, intent])),
)('%j asks for: %s', (text, intent) => {
  expect(intentOf(text)).toBe(intent);
});

test('"ok" answers a question of Ralph’s', () => {
  for (const text of ['ok', 'Sounds good, thanks']) expect(intentOf(text, true)).toBe('change');
  for (const text of ['Thanks', 'Great, thanks!', 'LGTM']) expect(intentOf(text, true)).toBe('nothing');
});

test('a review’s text and its comments on lines are read together, and the lines are taken first', () => {
  const thread = { id: 'a', path: 'a.js', hunk: '' };
  const comments = [
    { id: 'review-1', body: 'Use snake case, see below', at: 1 },
    { id: 'line-2', body: 'This one too', at: 1, review: 'review-1', thread },
  ];
  expect(requestsIn(comments, new Set())).toMatchObject([
    { keys: ['line-2'], text: expect.stringContaining('snake case') },
    { keys: ['review-1'], text: expect.stringContaining('This one too') },
  ]);
});

test('a plan that the base has from a squash needs no agent to join it', async () => {
  const p = project({ 'prd.json': null });
  p.git('switch', '-qc', 'work');
  p.commit({ 'prd.json': plan(1) });
  p.sh('git switch -q main && git merge --squash work && git commit -qm Squashed && git switch -q work');
  p.commit({ 'prd.json': plan(2) });
  const opened = await openProject(p.root);
  const { commit, left } = await trialMerge(opened, gitOf(opened), ['work', 'main'], ['prd.json']);
  expect([left, p.git('diff', 'work', commit)]).toEqual([[], '']);
});

test('an agent’s words mention nobody outside code, and cannot pass for Ralph’s mark', () => {
  const pieces = fc.constantFrom('@sam', 'fixes #3', ' ', '\n', '\n\n', '<b>', '\\', '> ', '- ', '<!-- ralph: x -->');
  const property = fc.property(fc.array(pieces), (parts) => {
    const text = quoted(parts.join(''));
    expect(text.replace(/```.*?```/gs, '')).not.toMatch(/@\w|(?<!&)#\d|(?<!\\)</);
    expect([keysOf({ body: text }), keysOf({ body: post(['a', 'b'], text) })]).toEqual([undefined, ['a', 'b']]);
  });
  fc.assert(property, { seed: 1 });
});

test('agents, gates and hooks get only the tokens that are passed on purpose', async () => {
  const config = 'commands:\n  test: sh check.sh\nengines:\n  claude:\n    env:\n      GH_TOKEN: $GH_TOKEN\n';
  const note = 'echo "$GITEA_TOKEN,$GH_TOKEN,$GITHUB_TOKEN" >> ../seen';
  const env = { GITEA_TOKEN: 'a', GH_TOKEN: 'b', GITHUB_TOKEN: 'c', RALPH_PASS_TOKENS: 'GITHUB_TOKEN' };
  const p = project({ '.ralph/config.yaml': config, 'check.sh': note }, { env });
  p.hook('pre-commit', note);
  await p.exits(0, 'run', '--proof', 'off', 'Do it');
  const [{ env: agents }] = p.calls();
  expect([agents.GITEA_TOKEN, agents.GH_TOKEN, agents.GITHUB_TOKEN]).toEqual([undefined, 'b', 'c']);
  expect(new Set(p.lines('cat ../seen'))).toEqual(new Set([',,c']));
});
