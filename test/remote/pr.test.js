import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bodyOf } from '../../src/app/pr/body.ts';
import { which } from '../../src/sys/which.ts';
import { writeFile } from '../support/basics.js';
import { makeHome } from './home.js';
import { writeScript } from './support.js';

const BRANCH = 'ralph/online-checkout';
const LINK = 'https://github.example/me/shop/pull/7';

/** Keeps one pull request, whose body is in ~/body, and answers in the words of the real one. */
const GH = `printf '%s\\n' "$@" >> ~/gh-args
case $1-$2 in
  pr-create)
    [ -e ~/body ] && printf 'a pull request for branch "a" into branch "main" already exists:\\n${LINK}\\n' >&2 && exit 1
    cat > ~/body; echo ${LINK};;
  pr-view) node -p 'JSON.stringify({ body: fs.readFileSync(0, "utf8") })' < ~/body;;
  api-repos/me/shop/pulls/7) node -e 'fs.writeSync(1, JSON.parse(fs.readFileSync(0)).body)' > ~/body;;
  *) exit 1;;
esac`;

function withRemote() {
  const user = makeHome();
  writeScript(user.at('bin/gh'), GH);
  user.git('init', '-q', '--bare', user.at('origin.git'));
  user.git('remote', 'add', 'origin', user.at('origin.git'));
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

  expect(await user.ralph(['pr'])).toEqual({ code: 0, stdout: expect.stringContaining(`\n${LINK}\n`), stderr: '' });
  expect(user.pushed()).toEqual(['main', BRANCH]);
  expect(user.read('gh-args')).toBe(
    `pr\ncreate\n--draft\n--head\n${BRANCH}\n--title\nOnline checkout\n--body-file\n-\n`,
  );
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
  user.git('remote', 'set-url', 'origin', 'git@github.example:me/shop.git');
  user.git('config', 'remote.origin.pushurl', user.at('origin.git'));
  user.git('remote', 'add', 'upstream', 'https://github.example/acme/shop');
  user.git('config', `branch.${BRANCH}.remote`, 'upstream');
  await user.ralph(['pr', '--base', 'develop', '--title', '$(id) "now"']);
  expect(user.read('gh-args')).toContain(`--head\nme:${BRANCH}\n--base\ndevelop\n--title\n$(id) "now"\n`);
  expect([user.pushed(), user.git('config', `branch.${BRANCH}.remote`)]).toEqual([['main', BRANCH], 'upstream']);
});

test('nothing is pushed without a branch, new commits, a remote or gh, or where a hook says no', async () => {
  const user = withRemote();
  await user.expectRefusal([], 2, /There is no branch ralph.*\n.*ralph run/);
  user.git('branch', BRANCH);
  await user.expectRefusal([], 2, /no commit that origin\/main lacks/);
  user.commitByHand();
  await user.expectRefusal(['--remote', 'orign'], 2, /no remote named orign.*\n.*: origin/);
  fs.mkdirSync(user.at('only-git'));
  fs.symlinkSync(which('git'), user.at('only-git/git'));
  await user.expectRefusal([], 2, /gh, which is not installed/, { env: { PATH: user.at('only-git') } });
  writeScript(user.at('shop/.git/hooks/pre-push'), 'echo "Not on a Friday"; exit 1');
  await user.expectRefusal([], 1, /Not on a Friday/);
  user.git('remote', 'remove', 'origin');
  await user.expectRefusal([], 2, /git remote add origin/);
  expect([user.pushed(), fs.existsSync(user.at('gh-args'))]).toEqual([['main'], false]);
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

test('where gh is not logged in, the user hears that the push happened and what to do', async () => {
  const user = withRemote();
  user.commitByHand();
  writeScript(user.at('bin/gh'), 'echo "To get started, log in" >&2; exit 4');
  await user.expectRefusal([], 1, /is pushed, but .*To get started, log in\n.*gh auth login/);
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
