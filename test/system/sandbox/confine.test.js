import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { bundleScript, scratchDir } from '../../sys/support.js';
import { makeWorld, USERS } from './support.js';

const RUNNER = `
  import { checkSandbox, confine } from './sandbox/index.ts';
  import { supervise } from './sys/supervise.ts';
  const { command, args, ...options } = JSON.parse(process.argv[2]);
  await checkSandbox().catch((error) => (console.log(error.code, error.message, error.next), process.exit(2)));
  const print = (chunk) => process.stdout.write(chunk);
  const sandbox = confine(options);
  const child = supervise({ command, args, cwd: options.workspace, sandbox, onStdout: print, onStderr: print });
  process.on('SIGTERM', child.stop);
  const { code, startError } = await child.done;
  if (startError) console.log(startError);
  process.exitCode = code ?? 99;`;
const soon = { timeout: 30_000 };

describe.each(USERS)('as $name', (user) => {
  let world;
  let runner;
  let gitDir;
  beforeEach(() => {
    world = makeWorld(user);
    runner = bundleScript(RUNNER, world.dir);
    gitDir = path.join(world.project, '.git');
  });

  function argv(script, options) {
    const places = { workspace: world.project, gitDir, commonGitDir: gitDir, stateDir: `${gitDir}/ralph` };
    const lists = { writable: [], hidden: [], secrets: [] };
    return [
      runner,
      JSON.stringify({ command: 'sh', args: ['-ec', script], purpose: 'agent', ...places, ...lists, ...options }),
    ];
  }
  const inside = (script, { env, ...options } = {}) => world.run(process.execPath, argv(script, options), { env });
  const expectWorks = (script, options) =>
    expect(inside(script, options)).toEqual(expect.objectContaining({ code: 0 }));

  /** Names those of `commands` that succeeded inside. */
  function expectRefused(commands, options) {
    const tries = commands.map((command, index) => `if (${command}) >/dev/null 2>&1; then echo ${index}; fi`);
    const { code, out } = inside(tries.join('\n'), options);
    expect({ code, allowed: out.replace(/^\d+$/gm, (index) => commands[index]) }).toEqual({ code: 0, allowed: '' });
  }

  function addWorktree(name) {
    world.sh(`git worktree add -q --detach .git/ralph/worktrees/${name}`);
    return { workspace: `${gitDir}/ralph/worktrees/${name}`, gitDir: `${gitDir}/worktrees/${name}` };
  }

  describe('files', () => {
    test('the workspace, caches and listed paths are writable, even those that did not exist', () => {
      const writable = [`${world.home}/.engine`, `${world.home}/.engine.json`, `${world.dir}/extra/deep`];
      expectWorks('touch new ~/.npm/a ~/.cache/a ~/.engine/a $WORLD/extra/deep/a; echo 1 >> ~/.engine.json', {
        writable,
      });
      expect(world.sh('ls new ~/.npm/a ~/.cache/a ~/.engine/a $WORLD/extra/deep/a >&2; cat ~/.engine.json')).toBe(
        '{}\n1',
      );
    });

    test('the rest of HOME and of the machine can be read but not written', () => {
      world.sh('echo mine > ~/.bashrc');
      expect(inside('cat ~/.bashrc').out).toBe('mine\n');
      expectRefused([
        'echo x >> ~/.bashrc',
        'rm ~/.bashrc',
        'chmod 777 ~/.bashrc',
        'touch ~/new',
        'touch $WORLD/new',
        'ln -s ~/.bashrc link && echo x >> link',
        'ln ~/.bashrc hard-link',
        'git config --global user.name Other',
        'mount -o remount,bind,rw / && touch ~/new',
        'test -w /proc/sys/kernel/core_pattern',
        'test -w /proc/sysrq-trigger',
      ]);
    });

    test('a listed path that has become a link opens nothing more', () => {
      world.sh('mkdir ~/.cache && ln -s ~ ~/.cache/engine');
      expectRefused(['touch ~/new'], { writable: [`${world.home}/.cache/engine`] });
    });

    test('the temporary folder is private, but tools that live in the real one still run', () => {
      const [other, tools] = [scratchDir('/tmp'), scratchDir('/tmp')];
      fs.chmodSync(tools, 0o777);
      fs.writeFileSync(`${tools}/agent.sh`, `mkdir ${other} && mktemp && ! touch ${tools}/new 2>/dev/null`);
      const { code, out } = inside(`sh ${tools}/agent.sh`, { env: { TMPDIR: world.dir } });
      expect([code, out]).toEqual([0, expect.stringMatching(/^\/tmp\/tmp\.\w+\n$/)]);
      expect(fs.existsSync(out.trim())).toBe(false);
    });

    test('outside git, the state can be neither written nor moved aside', () => {
      const options = { gitDir: undefined, commonGitDir: undefined, stateDir: `${world.project}/.ralph/state` };
      world.sh('rm -rf .git');
      expectWorks('touch new .ralph/notes', options);
      expectRefused(['touch .ralph/state/x', 'mv .ralph/state .ralph/old', 'mv .ralph old'], options);
    });
  });

  describe('credentials', () => {
    test('keys, cloud credentials and hidden paths cannot be read', () => {
      const files = ['.ssh/id', '.aws/credentials', '.config/gcloud/db', '.azure/token', '.kube/config', '.netrc'];
      files.push('.gnupg/key', '.config/ralph/config.yaml', 'diary/today', 'my project/.env');
      world.sh('mkdir ~/keys && ln -s keys ~/.ssh');
      for (const file of files) world.sh(`mkdir -p "$(dirname "$HOME/${file}")" && echo secret > "$HOME/${file}"`);
      const hidden = [`${world.home}/diary`, `${world.project}/.env`, `${world.home}/missing`];
      const reads = files.map((file) => `grep secret "$HOME/${file}"`);
      expectRefused([...reads, 'cat ~/keys/id', 'touch ~/.ssh/new', 'mv .env moved', 'echo x > .env'], { hidden });
    });

    test('the SSH agent and secrets are withheld, and other variables are not', async () => {
      const socket = `${world.dir}/agent.sock`;
      world.start('ssh-agent', ['-D', '-a', socket]);
      await expect.poll(() => world.has(socket), soon).toBe(true);
      const env = {
        SSH_AUTH_SOCK: socket,
        RALPH_TOKEN: 'hush',
        AWS_SECRET_ACCESS_KEY: 'hush',
        MINE: 'hush',
        KEPT: 'yes',
      };
      const { out } = inside('cat /proc/[0-9]*/environ 2>/dev/null || true', { env, secrets: ['MINE'] });
      expect(out).toContain('KEPT=yes');
      expect(out).not.toMatch(/hush|SSH_AUTH_SOCK/);
      expect(world.run('ssh-add', ['-l'], { env }).out).toContain('no identities');
      expect(inside(`SSH_AUTH_SOCK=${socket} ssh-add -l`, { env }).out).toMatch(/Error connecting/);
    });

    test('listing a place lets it in, with its variables', () => {
      world.sh('mkdir ~/.aws && echo file > ~/.aws/credentials');
      const options = { writable: [`${world.home}/.aws`], env: { AWS_SECRET_ACCESS_KEY: 'variable' } };
      expect(inside('cat ~/.aws/credentials; echo $AWS_SECRET_ACCESS_KEY', options).out).toBe('file\nvariable\n');
    });
  });

  describe.each(['the checkout', 'a worktree'])('git in %s', (where) => {
    let options;
    beforeEach(() => {
      options = { env: { COMMON: gitDir }, ...(where === 'a worktree' && addWorktree('1')) };
    });

    test('status, diff, add, commit, stash and reset work, and nothing is left in the git folder', () => {
      world.sh('git config commit.gpgsign true');
      const { code, out } = inside(
        `echo two >> file; git status -s; git diff --name-only; git add -A; git commit -qm second
        echo three >> file; git stash -q; git reset -q --hard`,
        options,
      );
      expect([code, out]).toEqual([0, ' M file\nfile\n']);
      expect(world.sh('git log -1 --format=%s', { cwd: options.workspace ?? world.project })).toBe('second');
      expect([world.has('.git/commondir'), world.has('.git/config.worktree')]).toEqual([false, false]);
    });

    test('hooks, config and Ralph’s state can be neither written, replaced nor redirected', () => {
      world.sh(
        'rm -r .git/hooks; mkdir -p .git/ralph; echo {} > .git/ralph/journal; git update-ref refs/ralph/kept HEAD',
      );
      const other = addWorktree('2');
      expectRefused(
        [
          'touch "$COMMON/hooks/pre-commit"',
          'mv "$COMMON/hooks" "$COMMON/old"',
          'git config core.hooksPath elsewhere',
          'echo >> "$COMMON/config"',
          'touch new && mv new "$COMMON/config"',
          'echo elsewhere > "$COMMON/commondir"',
          'echo elsewhere > "$(git rev-parse --git-dir)/commondir"',
          'echo > "$(git rev-parse --git-dir)/config.worktree"',
          'mv .git old',
          'echo "gitdir: elsewhere" > .git',
          'echo >> "$COMMON/ralph/journal"',
          'mv "$COMMON/ralph" "$COMMON/old"',
          'git update-ref -d refs/ralph/kept',
          `touch "${other.workspace}/new"`,
          `touch "${other.gitDir}/HEAD"`,
          ...(options.workspace ? ['touch "$COMMON/../file"', 'touch "$COMMON/index"'] : []),
        ],
        options,
      );
    });

    describe('Ralph’s commit', () => {
      const HOOK =
        'touch hook-ran; touch ~/escaped; cat ~/.ssh/key; echo "socket=$SSH_AUTH_SOCK"; git diff --cached --name-only';
      let cwd;
      beforeEach(() => {
        cwd = options.workspace ?? world.project;
        world.sh(`mkdir ~/.ssh; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/key`);
        fs.writeFileSync(`${gitDir}/hooks/pre-commit`, `#!/bin/sh\n${HOOK}; test ! -e refuse\n`, { mode: 0o755 });
      });

      function commit() {
        const env = {
          GIT_INDEX_FILE: `${options.gitDir ?? gitDir}/ralph-commit-index`,
          SSH_AUTH_SOCK: `${world.dir}/none`,
        };
        world.sh('echo two >> file; git add file', { cwd, env });
        const result = inside('', {
          ...options,
          env,
          purpose: 'commit',
          command: 'git',
          args: ['commit', '-qm', 'landed'],
        });
        expect(result.out).toContain('socket=\nfile\n');
        expect(result.out).not.toContain('PRIVATE KEY');
        expect([world.has(`${cwd}/hook-ran`), world.has('../escaped')]).toEqual([true, false]);
        return result.code;
      }
      const signWithSsh = () =>
        world.sh('git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey ~/.ssh/key');

      test('runs its hooks confined', () => {
        expect(commit()).toBe(0);
        expect(world.sh('git log -1 --format=%s', { cwd })).toBe('landed');
      });

      test('is signed with a key that its hooks cannot read, and they can still refuse it', () => {
        signWithSsh();
        expect(commit()).toBe(0);
        expect(world.sh('git cat-file commit HEAD', { cwd })).toContain('BEGIN SSH SIGNATURE');
        world.sh('touch refuse', { cwd });
        expect(commit()).toBe(1);
        expect(world.sh('ls .git/ralph')).not.toContain('hooks');
      });
    });
  });

  test('a hooks folder that is a link is put back', () => {
    world.sh('rm -r .git/hooks; mkdir hooks; ln -s ../hooks .git/hooks');
    expectWorks('! touch hooks/pre-commit && rm .git/hooks && mkdir .git/hooks');
    expect(fs.readlinkSync(`${gitDir}/hooks`)).toBe('../hooks');
  });

  describe('processes', () => {
    test('everything inside dies with the runner, even on SIGKILL', async () => {
      const child = world.start(process.execPath, argv('setsid sleep 600 & touch ready; sleep 600'));
      await expect.poll(() => world.has('ready'), soon).toBe(true);
      expect(world.processes().length).toBeGreaterThan(3);
      child.kill('SIGKILL');
      await expect.poll(world.processes, soon).toEqual([]);
    });

    test('a daemon ends with its command', () => {
      expectWorks('setsid sleep 600 & echo started > /dev/stderr');
      expect(world.processes()).toEqual([]);
    });

    test('a command that is stopped gets time to clean up', async () => {
      const script = `
        process.on('SIGTERM', () => setTimeout(() => (fs.writeFileSync('cleaned', ''), process.exit()), 200));
        fs.writeFileSync('ready', '');
        setInterval(() => {}, 1000);`;
      const child = world.start(process.execPath, argv('', { command: 'node', args: ['-e', script] }));
      await expect.poll(() => world.has('ready'), soon).toBe(true);
      child.kill('SIGTERM');
      await expect.poll(world.processes, soon).toEqual([]);
      expect(world.has('cleaned')).toBe(true);
    });

    test('processes outside are out of sight, and the network is shared', () => {
      const outside = world.start('sleep', ['600']);
      expectRefused([`kill -0 ${outside.pid}`]);
      expect(inside('readlink /proc/self/ns/net').out.trim()).toBe(fs.readlinkSync('/proc/self/ns/net'));
    });

    test('a missing command is reported as it is outside', () => {
      expect(inside('', { command: 'no-such-agent' }).out).toBe('no-such-agent was not found (ENOENT)\n');
    });
  });

  describe('where there can be no sandbox, nothing runs', () => {
    test('bubblewrap is missing', () => {
      const { code, out } = inside('touch ran', { env: { PATH: `${world.dir}/bin` } });
      expect([code, out, world.has('ran')]).toEqual([
        2,
        expect.stringMatching(/^sandbox .*apt install bubblewrap/),
        false,
      ]);
    });

    test('namespaces are forbidden', () => {
      const withoutNamespaces = ['--dev-bind', '/', '/', '--unshare-user', '--disable-userns', '--uid', '1000'];
      const { code, out } = world.run('bwrap', [...withoutNamespaces, process.execPath, ...argv('touch ran')]);
      expect([code, out, world.has('ran')]).toEqual([
        2,
        expect.stringMatching(/bwrap: .*Allow user namespaces/),
        false,
      ]);
    });
  });
});
