import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bodyOf } from '../../src/app/pr/body.ts';
import { which } from '../../src/sys/which.ts';
import { writeFile } from '../support/basics.js';
import { makeHome } from './home.js';
import { writeScript } from './support.js';

const BRANCH = 'ralph/online-checkout';
const LINK = 'https://github.com/me/shop/pull/7';

/** Keeps one pull request, whose body is in ~/body. The system tests have the real one. */
const GH = `const fs = require('node:fs');
const [, , , path, , , , , method] = process.argv;
const at = (name) => process.env.HOME + '/' + name;
const sent = method === 'GET' ? {} : JSON.parse(fs.readFileSync(0));
if (sent.title) fs.writeFileSync(at('created'), JSON.stringify({ path, ...sent }));
if (sent.body) fs.writeFileSync(at('body'), sent.body);
const head = { repo: { full_name: 'me/shop' } };
const body = fs.existsSync(at('body')) && fs.readFileSync(at('body'), 'utf8');
const pull = { number: 7, html_url: '${LINK}', state: 'open', body, base: {}, head };
const repository = { default_branch: 'main', parent: path === 'repos/me/shop' ? { full_name: 'acme/shop' } : null };
const answer = !path.includes('/pulls') ? repository : method !== 'GET' ? pull : body && path.includes('state=open') ? [pull] : [];
console.log('HTTP/2.0 200 OK\\n\\r\\n' + JSON.stringify(answer));`;

function withRemote() {
  const user = makeHome();
  writeFile(user.at('gh.cjs'), GH);
  writeScript(user.at('bin/gh'), 'exec node ~/gh.cjs "$@"');
  user.git('init', '-q', '--bare', user.at('origin.git'));
  user.git('remote', 'add', 'origin', 'https://github.com/me/shop.git');
  user.git('config', `url.${user.at('origin.git')}.insteadOf`, 'https://github.com/me/shop.git');
  user.git('push', '-q', 'origin', 'main');
  const read = (file) => fs.readFileSync(user.at(file), 'utf8');
  return {
    ...user,
    read,
    pushed: () => user.git('--git-dir', user.at('origin.git'), 'for-each-ref', '--format=%(refname:short)').split('\n'),
    /** Quicker than a run, where only the branch matters. */
    commitByHand() {
      user.git('switch', '-qC', BRANCH);
      user.git('commit', '-q', '--allow-empty', '-m', 'Work');
    },
    async expectRefusal(args, code, words, options) {
      expect(await user.ralph(['pr', ...args], options)).toEqual({
        code,
        stdout: '',
        stderr: expect.stringMatching(words),
      });
    },
  };
}

test('only when asked, the run’s branch is pushed and proposed; asked again, only the report is replaced', async () => {
  const user = withRemote();
  writeFile(user.at('block-US-002'), '');
  await user.ralph(['run']);
  user.git('switch', '-q', 'main');
  expect((await user.ralph(['pr', '--dry-run'])).stdout).toContain('1/2 stories complete');
  expect(user.pushed()).toEqual(['main']);

  expect(await user.ralph(['pr'])).toEqual({
    code: 0,
    stdout: expect.stringContaining(`\n${LINK}\n`),
    stderr: expect.stringContaining('To propose to acme/shop'),
  });
  expect(user.pushed()).toEqual(['main', BRANCH]);
  expect(JSON.parse(user.read('created'))).toMatchObject({
    draft: true,
    head: BRANCH,
    base: 'main',
    title: 'Online checkout',
  });
  expect(user.read('body')).toMatch(/1\/2 stories complete.*Blocked: needs a key.*Show the basket/s);

  // GitHub's editor saves with CRLF.
  writeFile(user.at('body'), `Closes #3 $&\n${user.read('body')}\nThanks`.replaceAll('\n', '\r\n'));
  fs.rmSync(user.at('block-US-002'));
  await user.ralph(['run']);
  const again = JSON.parse((await user.ralph(['pr', '--json'])).stdout);
  expect(again).toEqual({ branch: BRANCH, remote: 'origin', url: LINK, outcome: 'updated' });
  expect(user.read('body')).toMatch(/^Closes #3 \$&\r\n<!--.*2\/2 stories complete.*-->\r\nThanks$/s);
  expect(user.read('body')).not.toContain('Blocked');
  expect(user.git('rev-parse', `${BRANCH}@{upstream}`)).toBe(user.git('rev-parse', BRANCH));
});

test('a pull request that someone else wrote gets the commits and keeps its text', async () => {
  const user = withRemote();
  user.commitByHand();
  writeFile(user.at('body'), 'My own words');
  expect(JSON.parse((await user.ralph(['pr', '--json'])).stdout).outcome).toBe('kept');
  expect([user.read('body'), user.pushed()]).toEqual(['My own words', ['main', BRANCH]]);
});

test('a fork’s branch goes to the fork, under its owner’s name', async () => {
  const user = withRemote();
  user.commitByHand();
  user.git('remote', 'set-url', 'origin', 'git@github.com:me/shop.git');
  user.git('config', 'remote.origin.pushurl', user.at('origin.git'));
  user.git('remote', 'add', 'upstream', 'https://github.com/acme/shop');
  user.git('config', `branch.${BRANCH}.remote`, 'upstream');
  await user.ralph(['pr', '--base', 'develop', '--title', '$(id) "now"']);
  expect(JSON.parse(user.read('created'))).toMatchObject({
    path: 'repos/acme/shop/pulls',
    head: `me:${BRANCH}`,
    head_repo: 'me/shop',
    base: 'develop',
    title: '$(id) "now"',
  });
  expect([user.pushed(), user.git('config', `branch.${BRANCH}.remote`)]).toEqual([['main', BRANCH], 'upstream']);
});

test('nothing is pushed without a branch, new commits, a remote or gh, or where a hook says no', async () => {
  const user = withRemote();
  await user.expectRefusal([], 2, /There is no branch ralph.*\n.*ralph run/);
  user.git('branch', BRANCH);
  await user.expectRefusal([], 2, /no commit that origin\/main lacks/);
  user.commitByHand();
  await user.expectRefusal(['--remote', 'orign'], 2, /no remote named orign.*\n.*one of origin/);
  fs.mkdirSync(user.at('only-git'));
  fs.symlinkSync(which('git'), user.at('only-git/git'));
  await user.expectRefusal([], 2, /gh, which is not installed/, { env: { PATH: user.at('only-git') } });
  writeScript(user.at('shop/.git/hooks/pre-push'), 'echo "Not on a Friday"; exit 1');
  await user.expectRefusal([], 1, /Not on a Friday/);
  user.git('remote', 'remove', 'origin');
  await user.expectRefusal([], 2, /git remote add origin/);
  expect([user.pushed(), fs.existsSync(user.at('created'))]).toEqual([['main'], false]);
});

test('neither the default branch nor a rewritten one is pushed', async () => {
  const user = withRemote();
  user.commitByHand();
  user.git('push', '-q', 'origin', BRANCH);
  const before = user.git('ls-remote', 'origin');
  user.git('commit', '-q', '--amend', '--allow-empty', '-m', 'Other work');
  await user.expectRefusal([], 1, /has commits on .* that are not here.*\n.*git pull --rebase/);

  user.git('switch', '-qC', 'main');
  writeFile(user.at('shop/prd.json'), '[{ "title": "One", "passes": true }]');
  await user.expectRefusal([], 2, /The branch is main/);
  expect(user.git('ls-remote', 'origin')).toBe(before);
});

test('where gh is not logged in, nothing is pushed, and the user hears what to do', async () => {
  const user = withRemote();
  user.commitByHand();
  writeScript(user.at('bin/gh'), 'echo "To get started, log in" >&2; exit 4');
  await user.expectRefusal([], 2, /not logged in to github.com.\n.*gh auth login/);
  expect(user.pushed()).toEqual(['main']);
});

test('a huge report is cut to what GitHub takes', () => {
  const concerns = Array.from({ length: 900 }, (_, id) => ({ id: `${id}`, title: 'x'.repeat(99), reason: 'why' }));
  const lists = {
    landed: [],
    commits: [],
    plans: [],
    keptAside: [],
    failedRequests: [],
    unverified: [],
    skipped: [],
    open: [],
  };
  const body = bodyOf({ project: 'shop', branch: BRANCH, total: 900, done: 0, run: null, concerns, ...lists });
  expect(body.length).toBeLessThan(65_536);
  expect(body).toMatch(/\*\*0\*\*.*see `ralph report`\.\n\n<!-- end/s);
});
