import os from 'node:os';
import { usageError } from '../core/errors.ts';
import { runAttached } from '../sys/attached.ts';
import { which } from '../sys/which.ts';
import { type CommandLine, hasFlag, LOCAL } from './command-line.ts';
import { REACHED_AS } from './projects.ts';

/** One word for sh, bash, zsh and fish alike. They disagree about a backslash inside quotes, so it goes outside. */
export function quoteForAnyShell(word: string): string {
  if (/^[\w./-]+$/.test(word)) return word;
  return word.replace(/['\\!]|[^'\\!]+/g, (part) => (/^['\\!]$/.test(part) ? `\\${part}` : `'${part}'`)) || "''";
}

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: these are the shell's
/**
 * Takes on the environment of the user's login shell, and of their interactive one where only that has Ralph or Node,
 * as with nvm. The shell is only asked for its variables, so its start-up files can neither print into Ralph's
 * output nor read its input, and it never sees the arguments.
 */
const BOOTSTRAP = [
  'for flags in -l "-l -i" -i; do',
  'before=$PATH;',
  'vars=$("${SHELL:-/bin/sh}" $flags -c "echo RALPH_VARS; /bin/sh -c \\"export -p\\"; echo RALPH_VARS; exit" </dev/null 2>/dev/null);',
  'case $vars in *RALPH_VARS*RALPH_VARS*) vars=${vars#*RALPH_VARS}; command eval "${vars%RALPH_VARS*}" 2>/dev/null;; esac;',
  'case :$PATH: in *:"$before":*) ;; *) PATH=$PATH:$before;; esac;',
  'command -v ralph >/dev/null && command -v node >/dev/null && break;',
  'done;',
  'command -v ralph >/dev/null && exec ralph "$@";',
  'echo "ralph: Ralph was not found on $(uname -n), not even by a login shell." >&2;',
  'echo "Install it there, or add its folder to PATH in the profile of your shell." >&2;',
  'exit 127',
].join(' ');
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: end

/** What Ralph is given on the other machine. `--host local` keeps it there, whatever that machine's config says. */
export function remoteArguments({ project, json, rest }: CommandLine): string[] {
  const [command = '', ...args] = rest;
  const settled = hasFlag(args, '--detach', '--no-detach', '--dry-run', '--help', '-h');
  const detaches = (['run', 'loop'].includes(command) || (command === 'pr' && hasFlag(args, '--follow'))) && !settled;
  return [
    `--host=${LOCAL}`,
    ...(project === undefined ? [] : [`--project=${project}`]),
    ...(json ? ['--json'] : []),
    ...(detaches ? [command, '--detach', ...args] : rest),
  ];
}

/** `ralph ARGV`, as one line for whichever shell the user has there. */
function remoteCommand(argv: readonly string[], variables: Record<string, string | undefined> = {}): string {
  const assignments = Object.entries(variables).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
  return ['exec', 'env', ...assignments, '/bin/sh', '-c', BOOTSTRAP, 'ralph', ...argv].map(quoteForAnyShell).join(' ');
}

/** Whether a default host is this very machine, as it is where both ends share their config. */
export function isThisMachine(host: string): boolean {
  const own = os.hostname().toLowerCase();
  return host !== 'localhost' && [own, own.split('.')[0]].includes(host.toLowerCase());
}

/** Runs the command on `host`, with this terminal or these pipes, and returns its exit code. 255 is ssh's own failure. */
export function runOnHost(host: string, line: CommandLine): Promise<number> {
  if (!/^[^\s-]\S*$/.test(host)) {
    throw usageError(
      `${JSON.stringify(host)} is not a host.`,
      'Name it as you would to ssh, such as desktop or me@desktop. Ports and keys go in ~/.ssh/config.',
    );
  }
  const ssh = which('ssh');
  if (!ssh) {
    throw usageError(
      `Reaching ${host} needs ssh, which is not installed.`,
      'Install OpenSSH (in Termux: pkg install openssh), or stay on this machine with --host local.',
    );
  }
  // A terminal would mix errors into the JSON, and end its lines with carriage returns.
  const terminal = process.stdin.isTTY && process.stdout.isTTY && !line.json;
  const command = remoteCommand(remoteArguments(line), {
    [REACHED_AS]: line.host,
    NO_COLOR: process.env.NO_COLOR,
    COLUMNS: terminal ? undefined : process.env.COLUMNS,
  });
  // ssh refuses a command for a host that has one in its config, such as one that attaches to tmux.
  return runAttached(ssh, [terminal ? '-t' : '-T', '-o', 'RemoteCommand=none', host, command]);
}
