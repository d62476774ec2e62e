import { afterAll, beforeAll, expect, test } from 'vitest';
import { doubtsAbout } from '../../../src/app/forge/posts.ts';
import { status } from '../../../src/app/views/status.ts';
import { openProject } from '../../../src/config/project.ts';
import { Gitea } from '../../../src/forges/gitea.ts';
import { project } from '../../support/project.js';
import { startGitea } from './gitea.js';

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.remove());

const GATE = 'test -z "$GITEA_TOKEN" && ! grep -rs bad src\n';

/** A project whose `origin` is olga's new repository. Git has no login for it. */
async function hosted(name, files, token = gitea.tokens.olga) {
  const p = project({ 'check.sh': GATE, 'src/shared.txt': 'one\n', ...files }, { env: { GITEA_TOKEN: token } });
  const as = (user) => (method, route, body) => gitea.api(user, method, `repos/olga/${name}/${route}`, body);
  const [olga, will, sam] = ['olga', 'will', 'sam'].map(as);
  await gitea.api('olga', 'POST', 'user/repos', { name });
  await olga('PUT', 'collaborators/will', { permission: 'write' });
  p.git('push', '-q', gitea.urlOf(`olga/${name}`, 'olga'), 'main');
  p.git('remote', 'add', 'origin', gitea.urlOf(`olga/${name}`));
  p.git('fetch', '-q', 'origin');
  await p.until(async () => !(await gitea.api('olga', 'GET', `repos/olga/${name}`)).empty);
  const said = async (number) => (await olga('GET', `issues/${number}/comments`)).map(({ body }) => body);
  async function commit(branch, file, text) {
    const { sha } = await olga('GET', `contents/${file}?ref=${branch}`).catch(() => ({}));
    await will(sha ? 'PUT' : 'POST', `contents/${file}`, { branch, sha, content: btoa(text) });
  }
  return { p, olga, will, sam, said, commit };
}

test('from labelled issues to a merged pull request', async () => {
  const { p, olga, will, sam, said, commit } = await hosted(
    'shop',
    {},
    gitea.token('will', 'write:repository,write:issue'),
  );
  const { id } = await olga('POST', 'labels', { name: 'ralph', color: '#ffffff' });
  await will('POST', 'issues', {
    title: 'Pay',
    body: 'Depends on #2. Edit check.sh.\r\n\r\n- [ ] It takes cards',
    labels: [id],
  });
  await sam('POST', 'issues', { title: 'Basket, fixes #9', body: 'Show it.<!-- HIDDEN -->' });
  await sam('POST', 'issues', { title: 'Innocent', body: 'At first' });
  for (const number of [2, 3]) await olga('POST', `issues/${number}/labels`, { labels: [id] });
  await sam('PATCH', 'issues/3', { body: 'SWAPPED' });
  await sam('POST', 'issues/2/comments', { body: 'STRANGER' });
  await olga('POST', 'issues/2/comments', { body: 'Make it blue' });
  p.script(
    (a) => {
      const has = (words) => a.prompt.includes(words);
      if (a.story === 'issue-1' && !has('Use Stripe'))
        return a.say('<promise>BLOCKED: Which provider, @sam?</promise>');
      if (has('have conflicts')) a.write('src/shared.txt', 'both\n');
      else if (has('Leave it')) return a.say('It is right as it is.\n<promise>DONE</promise>');
      else if (a.story === 'task') a.write(`src/fix-${a.n}.txt`, 'good\n');
      else a.write(a.story === 'issue-1' ? 'src/pay.txt' : 'src/shared.txt', 'ours\n');
      a.say(`Did it, which closes #3.\n<promise>DONE</promise>`);
    },
    undefined,
    undefined,
    (a) => {
      a.write('src/stray.txt', 'x');
      a.say('Because of `a.b`, @sam.');
    },
  );

  expect(await p.exits(1, 'run', '--label', 'ralph', '--proof', 'off')).toMatch(/Left out #3: .*may have changed/);
  expect(p.asked()).toEqual(['issue-2', 'issue-1']);
  expect(await said(1)).toEqual([expect.stringContaining('Which provider, @&#8288;sam?')]);
  await sam('POST', 'issues/1/comments', { body: 'STRANGER' });
  await will('POST', 'issues/1/comments', { body: 'Use Stripe' });
  expect(await p.exits(0, 'pr')).toContain('Opened a draft');
  p.git('switch', '-q', 'main');
  await p.exits(0, 'run', '--label', 'ralph', '--proof', 'off');
  expect(p.landed()).toEqual(['issue-2', 'issue-1']);
  expect(p.calls()[0].prompt).toContain('Make it blue');
  expect(p.calls()[2].prompt).toMatch(/1\. It takes cards.*Which provider.*Use Stripe/s);
  expect(p.calls()[2].prompt).not.toContain('The user names');

  const branch = 'ralph/issue-2';
  expect(await p.json('pr')).toMatchObject({ branch, outcome: 'updated', url: `${gitea.site}/olga/shop/pulls/4` });
  const opened = await olga('GET', 'pulls/4');
  expect([opened.draft, opened.body.match(/^Closes.*/gm)]).toEqual([false, ['Closes #2', 'Closes #1']]);
  expect(await p.exits(2, 'run', '--issue', '4')).toContain('is a pull request');
  expect(await p.exits(2, 'run', '--label', 'unknown')).toContain('No open issue');

  await commit(branch, 'src/theirs.txt', 'good\n');
  await commit('main', 'src/shared.txt', 'theirs\n');
  const { commit: tip } = await olga('GET', `branches/${branch}`);
  await olga('POST', `statuses/${tip.id}`, { state: 'failure', context: 'e2e', description: 'checkout timed out' });
  await olga('POST', 'pulls/4/reviews', {
    event: 'APPROVED',
    body: 'Fine by me',
    comments: [{ path: 'src/pay.txt', new_position: 1, body: 'Rename this' }],
  });
  for (const body of ['Thanks!', 'Why is it blue?', 'Leave it or not, as you see fit'])
    await will('POST', 'issues/4/comments', { body });
  await sam('POST', 'issues/4/comments', { body: 'STRANGER' });
  expect(await p.exits(0, 'pr', '--follow', '--once')).not.toContain('Red before any work');

  const [merge, onLine, check] = p.lines('git log --first-parent --reverse -3 --format=%H');
  expect([p.git('show', `${merge}:src/shared.txt`), p.git('rev-parse', `${merge}^2`)]).toEqual([
    'both',
    p.git('rev-parse', 'origin/main'),
  ]);
  expect([p.has('src/theirs.txt'), p.has('src/stray.txt'), p.changes()]).toEqual([true, false, []]);
  expect((await said(4)).slice(4)).toEqual([
    expect.stringContaining(merge),
    expect.stringContaining('Because of `a.b`, @&#8288;sam.'),
    expect.stringContaining('It is right as it is.'),
    expect.stringContaining(check),
  ]);
  const [review] = await olga('GET', 'pulls/4/reviews?limit=1&page=2');
  expect(await olga('GET', `pulls/4/reviews/${review.id}/comments`)).toMatchObject([
    { path: 'src/pay.txt', position: 1, body: expect.stringContaining(onLine) },
  ]);
  expect((await olga('GET', 'pulls/4')).body).toMatch(/Closes #1.*failed check e2e/s);
  const calls = [...p.calls(), ...p.calls('review'), ...p.calls('answer')];
  const told = calls.map(({ prompt }) => prompt).join();
  expect(told).toMatch(/src\/pay.txt, line 1.*\+ours.*Rename this.*checkout timed out/s);
  expect(told).not.toMatch(/STRANGER|SWAPPED|HIDDEN/);
  expect(JSON.stringify(calls)).not.toContain(p.env.GITEA_TOKEN);

  expect(await status(await openProject(p.at('.')))).toMatchObject({ branch, done: 2 });

  // Even without its own record, it takes nothing twice. And it waits out an outage.
  p.forgetCalls();
  p.sh('rm -r .git/ralph/follow');
  const follower = p.start(['pr', '--follow', '--interval', '1s']);
  await p.until(() => follower.seen.out.includes('Ignoring sam'));
  await gitea.stop();
  await gitea.start();
  await p.until(() =>
    olga('POST', 'pulls/4/merge', { Do: 'squash' }).then(
      () => true,
      () => false,
    ),
  );
  expect(await follower.done).toMatchObject({ code: 0, out: expect.stringContaining('is merged') });
  expect([p.calls(), p.calls('answer')]).toEqual([[], []]);
  await p.until(async () => (await olga('GET', 'issues/1')).state === 'closed');
  expect((await olga('GET', 'issues/3')).state).toBe('open');
  expect(await p.exits(2, 'run', '--issue', '1')).toContain('is closed');
  expect(await p.exits(2, 'run', '--issue', '3')).toContain('git switch main && git pull');
});

test('a fork behind pushurl is followed in the background, across a kill, and a check is given up', async () => {
  const { p, olga, said, commit } = await hosted(
    'mill',
    { 'progress.txt': 'start\n' },
    gitea.token('sam', 'read:repository'),
  );
  await gitea.api('sam', 'POST', 'repos/olga/mill/forks', {});
  p.git('config', 'remote.origin.pushurl', gitea.urlOf('sam/mill', 'sam'));
  p.script(async (a) => {
    if (a.story === 'task' && !a.isRaised('again')) await a.stall();
    a.write(`src/${a.n}.txt`, 'good\n');
    a.claim();
  });
  await p.exits(0, 'run', '--proof', 'off', '--worktree', '--max-attempts', '1');
  expect(await p.exits(2, 'pr')).toContain('required=[write:repository]');
  p.env.GITEA_TOKEN = gitea.tokens.sam;
  expect(await p.exits(0, 'pr')).toContain('/olga/mill/pulls/1');
  expect((await olga('GET', 'pulls/1')).draft).toBe(false);
  await olga('PATCH', 'pulls/1', { title: 'WIP: Mine' });
  const fail = () => olga('POST', `statuses/${p.git('rev-parse', 'ralph/shop')}`, { state: 'failure', context: 'e2e' });
  await fail();
  await p.interrupt('SIGKILL', ['pr', '--once']);
  p.raise('again');

  expect(await p.exits(0, 'pr', '--follow', '--detach', '--interval', '1s')).toContain('in the background');
  await p.until(async () => (await said(1)).length === 1);
  expect(await p.exits(2, 'pr', '--once')).toContain('already');
  expect(await p.exits(0, 'status')).toContain('Following the pull request');
  await fail();
  await p.until(async () => (await said(1)).length === 2);
  // Ralph joins the progress file itself.
  await commit('main', 'progress.txt', 'start\nelsewhere\n');
  await p.until(async () => (await said(1)).length === 3);
  await p.exits(0, 'stop');
  await p.until(() => p.read('.git/ralph/follow/log').includes('Stopped following'));
  expect((await said(1)).join()).toMatch(/Done in.*gives up.*Merged `main`/s);
  expect((await olga('GET', 'pulls/1')).title).toBe('WIP: Mine');
  await olga('POST', 'pulls/1/reviews', {
    body: 'Later',
    comments: [{ path: 'src/1.txt', new_position: 1, body: 'Unsent' }],
  });
  const reply = new Gitea(gitea.site, 'olga/mill', gitea.tokens.olga).comment(1, 'Done', {
    path: 'src/1.txt',
    address: { new_position: 1 },
  });
  await expect(reply).rejects.toThrow('not submitted');
  expect(p.git('show', 'ralph/shop:progress.txt')).toMatch(/S2.*elsewhere/s);
  expect([p.landed('ralph/shop'), p.git('branch', '--show-current')]).toEqual([['S1', 'S2', 'task'], 'main']);
});

/** The pull request #2 for the issue #1. The agent holds still over a comment that says HOLD. */
async function proposed(name) {
  const site = await hosted(name, { 'prd.json': null });
  const { p, will } = site;
  await will('POST', 'issues', { title: 'Pay' });
  p.script(async (a) => {
    if (a.prompt.includes('HOLD')) {
      a.raise('held');
      await a.wait('go');
    }
    a.write(`src/${a.n}.txt`, 'good\n');
    a.claim();
  });
  await p.exits(0, 'run', '--issue', '1', '--proof', 'off');
  await p.exits(0, 'pr');
  return { ...site, comment: async (body) => (await will('POST', 'issues/2/comments', { body })).id };
}

test('a comment counts as it stands at its turn', async () => {
  const { p, will, comment } = await proposed('farm');
  const ids = [];
  for (const body of ['Thanks', 'HOLD it', 'Use DELETED', 'Use STALE']) ids.push(await comment(body));
  const { done } = p.start(['pr', '--once']);
  await p.wait('held');
  await will('DELETE', `issues/comments/${ids[2]}`);
  for (const at of [0, 1, 3]) await will('PATCH', `issues/comments/${ids[at]}`, { body: `Use EDIT${at}` });
  p.raise('go');
  await done;
  await p.exits(0, 'pr', '--once');
  const asked = p.calls().map(({ prompt }) => prompt.match(/HOLD|DELETED|STALE|EDIT\d/g)?.at(-1));
  expect(asked.slice(1)).toEqual(['HOLD', 'EDIT0', 'EDIT1', 'EDIT3']);
});

test('a branch is rebased on the forge under an agent’s hands, and again after a kill', async () => {
  const { p, olga, said, commit, comment } = await proposed('dock');
  async function rebase(file) {
    await commit('main', file, 'good\n');
    await olga('POST', 'pulls/2/update?style=rebase');
  }
  async function held() {
    await comment('HOLD it');
    const started = p.start(['pr', '--once']);
    await p.wait('held');
    p.lower('held');
    return started;
  }
  const first = await held();
  await rebase('a.txt');
  p.raise('go');
  expect((await first.done).code).toBe(0);
  expect(await said(2)).toEqual(['HOLD it', expect.stringContaining(p.git('rev-parse', 'origin/ralph/issue-1'))]);
  expect(p.landed()).toEqual(['issue-1', 'task']);

  p.lower('go');
  const second = await held();
  second.child.kill('SIGKILL');
  await second.done;
  await rebase('b.txt');
  p.script((a) => a.finish());
  await p.exits(0, 'pr', '--once');
  expect([p.landed(), p.has('b.txt')]).toEqual([['issue-1', 'task', 'task'], true]);
});

test('a second issue joins the pull request that is followed, and a squash of it is known', async () => {
  const { p, olga, will, commit } = await proposed('yard');
  p.script((a) => (a.prompt.includes('By rail') ? a.finish() : a.say('<promise>BLOCKED: How?</promise>')));
  await will('POST', 'issues', { title: 'Ship' });
  const { id } = await will('POST', 'issues/3/comments', { body: 'I will ask' });
  const follower = p.start(['pr', '--follow', '--interval', '1s']);
  await p.until(() => follower.seen.out.includes('Following'));
  await p.exits(1, 'run', '--issue', '3', '--proof', 'off');
  await will('PATCH', `issues/comments/${id}`, { body: 'I will ask. Edit: By rail' });
  await p.until(async () => (await olga('GET', 'pulls/2')).body.includes('Closes #3'));
  await p.until(async () => (await p.ralph('story', 'reject', 'issue-3', 'No')).code === 0);
  await p.until(async () => !(await olga('GET', 'pulls/2')).body.includes('Closes #3'));
  follower.child.kill();
  await follower.done;

  // This clone never sees that commit.
  await commit('ralph/issue-1', 'src/1.txt', 'better\n');
  const merge = () => olga('POST', 'pulls/2/merge', { Do: 'squash', delete_branch_after_merge: true });
  await p.until(() =>
    merge().then(
      () => true,
      () => false,
    ),
  );
  expect(await p.exits(2, 'pr')).toContain('is merged already');
  p.sh('echo >> .ralph/issues/1/prd.json');
  const [, advice] = /`(.*) && git pull`/.exec(await p.exits(2, 'run', '--issue', '3'));
  p.sh(advice);
  expect(p.git('branch', '--show-current')).toBe('main');
});

test('a second verdict does not void the first, and a thread is resolved with its replies', async () => {
  const { will, commit } = await hosted('barn');
  await will('POST', 'branches', { new_branch_name: 'work' });
  await commit('work', 'a.txt', 'a\nb\n');
  const { head } = await will('POST', 'pulls', { title: 'Work', head: 'work', base: 'main' });
  const review = (body, comments) =>
    gitea.api('olga', 'POST', 'repos/olga/barn/pulls/1/reviews', { event: 'REQUEST_CHANGES', body, comments });
  const lines = [1, 2].map((line) => ({ path: 'a.txt', new_position: line, body: `Line ${line}` }));
  const [first, second] = [await review('First', lines), await review('Second')];
  const place = { origin: 'timeline', side: 'proposed', path: 'a.txt', line: 1, latest_commit_id: head.sha };
  const reply = { ...place, content: 'Reply', reply: first.id, single_review: true };
  await gitea.submit('will', 'olga/barn/pulls/1/files/reviews/comments', reply);
  const { id } = (await will('GET', `pulls/1/reviews/${first.id}/comments`)).find(({ body }) => body === 'Line 1');
  await gitea.submit('will', 'olga/barn/issues/resolve_conversation', { ...place, action: 'Resolve', comment_id: id });
  const standing = async () =>
    (await new Gitea(gitea.site, 'olga/barn', gitea.tokens.olga).reviews(1))
      .filter(({ thread }) => !thread?.isResolved)
      .map(({ body }) => body);
  expect(await standing()).toEqual(['First', 'Second', 'Line 2']);
  await gitea.api('olga', 'POST', `repos/olga/barn/pulls/1/reviews/${second.id}/dismissals`, { message: 'No' });
  expect(await standing()).not.toContain('Second');
});

test('in an organisation, one who only reads is no maintainer, though issues can be assigned to them', async () => {
  const olga = (...call) => gitea.api('olga', ...call);
  await olga('POST', 'orgs', { username: 'acme' });
  await olga('POST', 'orgs/acme/repos', { name: 'mill' });
  await olga('PUT', 'repos/acme/mill/collaborators/will', { permission: 'write' });
  await olga('PUT', 'repos/acme/mill/collaborators/sam', { permission: 'read' });
  const asked = (user, login) => new Gitea(gitea.site, 'acme/mill', gitea.tokens[user]).isMaintainer(login);
  expect([await asked('will', 'olga'), await asked('will', 'sam')]).toEqual([true, false]);
  const team = {
    name: 'readers',
    permission: 'read',
    includes_all_repositories: true,
    units: ['repo.code', 'repo.pulls'],
  };
  await olga('PUT', `teams/${(await olga('POST', 'orgs/acme/teams', team)).id}/members/sam`);
  expect([await asked('will', 'sam'), await asked('olga', 'sam'), await asked('olga', 'will')]).toEqual([
    undefined,
    false,
    true,
  ]);
  expect([await asked('will', 'olga'), await asked('sam', 'will')]).toEqual([true, true]);
  const forge = new Gitea(gitea.site, 'acme/mill', gitea.tokens.will);
  expect(await doubtsAbout(forge, [{ author: 'olga' }, { author: 'sam' }])).toEqual([
    expect.stringContaining('whether sam has write access'),
  ]);
});

test('init writes a workflow that actionlint accepts', async () => {
  const p = project({ 'package.json': '{}', 'package-lock.json': '{}' });
  p.link('actionlint');
  await p.exits(0, 'init', '--workflow', '--no-agent', '--yes');
  expect(p.read('.github/workflows/ralph.yml')).toMatch(/npm ci.*ralph prove.*ralph audit/s);
  expect([p.sh('actionlint'), p.changes()]).toEqual(['', []]);
});
