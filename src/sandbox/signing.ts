// A signed commit needs the keys that the sandbox hides, and hooks run code that an agent wrote.
// So git itself stays outside, and is given hooks that each enter the sandbox and run the real one.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import { shellQuote } from '../core/text.ts';
import { execNow } from '../sys/exec.ts';
import { makePrivateDir } from '../sys/files.ts';
import type { Confinement, Launch } from '../sys/supervise.ts';
import { which } from '../sys/which.ts';
import { withGitSetting } from './repository.ts';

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

export function confineHooksOnly(git: Launch, confinement: Confinement, stateDir: string): Launch {
  const configured = ask(git, 'config', '--name-only', '--get-regexp', '^hook\\..*\\.command$');
  if (configured) {
    throw new RalphError('sandbox', `The sandbox cannot confine ${configured.split('\n')[0]} in a signed commit.`, {
      next: 'Move that hook into the hooks folder, or turn signing off here: `git config commit.gpgsign false`.',
    });
  }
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
  return {
    ...git,
    env: withGitSetting(git.env, 'core.hooksPath', dir),
    release() {
      inside.release?.();
      fs.rmSync(dir, { recursive: true, force: true });
    },
  };
}
