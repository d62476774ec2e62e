import { messageOf, RalphError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import { exec } from '../sys/exec.ts';
import { which } from '../sys/which.ts';

const OR_WITHOUT = 'To run with your full rights instead, leave out --sandbox and the `sandbox` setting.';

/** Root keeps its say over files, which stops at a read-only mount, and loses the power to mount. */
const ROOT_KEEPS = ['CAP_DAC_OVERRIDE', 'CAP_FOWNER', 'CAP_CHOWN'];

/** A read-only view of the machine, with processes and devices of its own, that lives no longer than its parent. */
export const isolation = (): string[] => [
  ...['--die-with-parent', '--new-session', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
  ...(process.getuid?.() === 0 ? ROOT_KEEPS.flatMap((capability) => ['--cap-add', capability]) : []),
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
  // Root needs no capability to change the kernel's settings.
  ...['--ro-bind-try', '/proc/sys', '/proc/sys'],
];

function locate(): string {
  if (process.platform !== 'linux') {
    throw new RalphError('sandbox', 'The sandbox needs Linux.', {
      next: `Run Ralph in a Linux virtual machine or container. ${OR_WITHOUT}`,
    });
  }
  const program = which('bwrap');
  if (program) return program;
  throw new RalphError('sandbox', 'The sandbox needs bubblewrap (bwrap), which is not installed.', {
    next: `Install it: \`sudo apt install bubblewrap\`, \`sudo dnf install bubblewrap\` or \`sudo pacman -S bubblewrap\`. ${OR_WITHOUT}`,
  });
}

let located: string | undefined;

/** Looked up once, before any agent has run: PATH may lead through the workspace. */
export function bubblewrap(): string {
  located ??= locate();
  return located;
}

const ALLOW_NAMESPACES =
  'Allow user namespaces: `sudo sysctl user.max_user_namespaces=15000`; on Debian also `kernel.unprivileged_userns_clone=1`; ' +
  'on Ubuntu 24.04 and later, an AppArmor profile that grants bwrap `userns`. A container must be allowed to create namespaces.';

/** Really starts a sandbox, because an installed bubblewrap may still be forbidden to work. */
export async function checkSandbox(): Promise<void> {
  const trial = exec(bubblewrap(), [...isolation(), '--', '/bin/sh', '-c', ':'], { timeoutMs: 30_000 });
  const { code, stderr } = await trial.catch((error) => ({ code: -1, stderr: messageOf(error) }));
  if (code === 0) return;
  const forbidden = /namespace|uid map|not permitted|permission denied/i.test(stderr);
  throw new RalphError('sandbox', `The sandbox cannot start here: ${oneLine(stderr) || `bwrap exited with ${code}`}`, {
    next: `${forbidden ? ALLOW_NAMESPACES : 'Reinstall or update bubblewrap.'} ${OR_WITHOUT}`,
  });
}
