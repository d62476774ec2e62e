// A signed commit needs the keys that the sandbox hides, and hooks run code that an agent wrote.
// So git itself stays outside, and is given hooks that each enter the sandbox and run the real one.
import fs from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../core/text.ts';
import { execNow } from '../sys/exec.ts';
import { makePrivateDir } from '../sys/files.ts';
import { withGitSetting } from '../sys/git-setting.ts';
import type { Confinement, Launch } from '../sys/supervise.ts';
import { which } from '../sys/which.ts';

/** The hooks that `git commit` can run. */
const HOOKS = [
  'pre-commit',
  'prepare-commit-msg',
  'commit-msg',
  'post-commit',
  'post-rewrite',
  'post-index-change',
  'reference-transaction',
  'pre-auto-gc',
];

const ask = ({ command, cwd, env }: Launch, ...args: string[]): string =>
  execNow(command, args, { cwd, env }).stdout.toString('utf8').trim();

export const isSignedCommit = (launch: Launch): boolean =>
  path.basename(launch.command) === 'git' && ask(launch, 'config', '--type=bool', 'commit.gpgsign') === 'true';

/** The hooks in git's config, by key. The last value of a key counts. */
function configuredCommands(git: Launch): Map<string, string> {
  const entries = ask(git, 'config', '-z', '--get-regexp', '^hook\\..*\\.command$').split('\0').filter(Boolean);
  return new Map(entries.map((entry) => entry.split('\n')).map(([key = '', ...lines]) => [key, lines.join('\n')]));
}

export function confineHooksOnly(git: Launch, confinement: Confinement, stateDir: string): Launch {
  const hooksDir = path.resolve(git.cwd, ask(git, 'rev-parse', '--git-path', 'hooks'));
  const inside = confinement({ ...git, command: '/bin/sh', args: ['-c', 'exec "$@"', 'sh'] });
  const withheld = Object.keys(git.env).filter((name) => !(name in inside.env));
  const changed = Object.entries(inside.env).filter(([name, value]) => git.env[name] !== value);
  const enter = [
    '/usr/bin/env',
    ...withheld.flatMap((name) => ['-u', name]),
    // The hook's own git commands see the real hooks again.
    `GIT_CONFIG_COUNT=${git.env.GIT_CONFIG_COUNT ?? 0}`,
    ...changed.map(([name, value]) => `${name}=${value}`),
    inside.command,
    ...inside.args,
  ];

  const dir = fs.mkdtempSync(path.join(makePrivateDir(stateDir), 'hooks-'));
  for (const hook of HOOKS.flatMap((name) => which(path.join(hooksDir, name)) ?? [])) {
    const script = `#!/bin/sh\nexec ${[...enter, hook].map(shellQuote).join(' ')} "$@"\n`;
    fs.writeFileSync(path.join(dir, path.basename(hook)), script, { mode: 0o700 });
  }
  let env = withGitSetting(git.env, 'core.hooksPath', dir);
  for (const [index, [key, command]] of [...configuredCommands(git)].entries()) {
    const run = (line: string) => `exec ${[...enter, '/bin/sh', '-c', line, 'sh'].map(shellQuote).join(' ')} "$@"`;
    // As git does it: arguments are added to the command only where there are any.
    const script = `#!/bin/sh\ntest $# = 0 && ${run(command)}\n${run(`${command} "$@"`)}\n`;
    const file = path.join(dir, `configured-${index}`);
    fs.writeFileSync(file, script, { mode: 0o700 });
    env = withGitSetting(env, key, shellQuote(file));
  }
  return {
    ...git,
    env,
    release() {
      inside.release?.();
      fs.rmSync(dir, { recursive: true, force: true });
    },
  };
}
