import type { CommandLine } from '../../app/command-line.ts';
import { isThisMachine, runOnHost } from '../../app/ssh.ts';
import { printable } from '../../core/text.ts';

const SSH_FAILED = 255;

/** Runs the command on `host`. Undefined where that is only the default, and is this machine. */
export async function runRemotely(host: string, line: CommandLine): Promise<number | undefined> {
  const byDefault = line.host === undefined;
  if (byDefault && isThisMachine(host)) return undefined;
  const code = await runOnHost(host, line);
  const lacksProject = line.project === undefined && line.rest[0] !== 'projects';
  const hints = [
    code === SSH_FAILED && `ralph: ssh could not reach ${host}, or lost it. A detached run there goes on.`,
    code === SSH_FAILED && `Check the connection with: ssh ${host}`,
    code === 2 && lacksProject && `On ${host} this ran in your home folder. Name a project with -p.`,
    [2, 127, SSH_FAILED].includes(code) && byDefault && `${host} is your default host. To stay here, add --host local.`,
  ];
  for (const hint of hints) if (hint) process.stderr.write(printable(`${hint}\n`));
  return code;
}
