import fs from 'node:fs';
import path from 'node:path';
import { withGitSetting } from '../sys/git-setting.ts';
import { packageFile } from '../sys/package.ts';
import type { Confinement, Launch } from '../sys/supervise.ts';
import { which } from '../sys/which.ts';
import { bubblewrap, isolation } from './bubblewrap.ts';
import { ensureExists, isInside, mountArguments, realPath } from './mounts.ts';
import { caches, credentials, homeOf } from './places.ts';
import { protectRepository } from './repository.ts';
import { confineHooksOnly, isSignedCommit } from './signing.ts';

export { checkSandbox } from './bubblewrap.ts';

export interface SandboxOptions {
  /** The top of the checkout, or of a linked worktree. */
  workspace: string;
  gitDir?: string;
  commonGitDir?: string;
  stateDir: string;
  purpose: 'agent' | 'gate' | 'commit';
  /** Absolute paths of folders or files, which are created where they are missing. */
  writable: string[];
  hidden: string[];
  /** Names of variables to withhold, beside those that always are. */
  secrets: string[];
}

const TEMPORARY = ['/tmp', '/var/tmp'];
const SCRIPT = /\/[^\s'"]+\.(?:sh|bash|[cm]?[jt]s|py|rb|pl)\b/g;

/** The sandbox has temporary folders of its own, but whatever was set up in the real ones has to stay in sight. */
function neededFromTemporary({ command, args, env }: Launch, workspace: string): string[] {
  const scripts = args.flatMap((arg) => arg.match(SCRIPT) ?? []);
  const needed = [workspace, homeOf(env), packageFile(), command, ...(env.PATH?.split(':') ?? []), ...scripts];
  return needed
    .filter((file) => path.isAbsolute(file) && fs.existsSync(file))
    .flatMap((file) => [path.resolve(file), realPath(file) ?? file])
    .flatMap((file) =>
      TEMPORARY.filter((dir) => isInside(file, dir)).map((dir) =>
        path.join(dir, ...path.relative(dir, file).split('/', 1)),
      ),
    );
}

/** A path inside another needs no mount. It must not have one: an agent could turn it into a link to anywhere. */
const outermost = (paths: string[], all: string[]): string[] =>
  paths.filter((file) => !all.some((dir) => isInside(file, dir)));

function enclose(launch: Launch, options: SandboxOptions): Launch {
  const { workspace, gitDir, commonGitDir, stateDir, hidden, secrets } = options;
  const program = bubblewrap();
  const name = launch.command.includes('/') ? path.resolve(launch.cwd, launch.command) : launch.command;
  const command = which(name, launch.env);
  if (!command) throw Object.assign(new Error(`${name} was not found`), { code: 'ENOENT' });

  const opened = options.writable.map((file) => path.resolve(file));
  const withheld = credentials(launch.env, opened);
  const extras = [...caches(launch.env), ...opened];
  const writable = outermost(extras, [workspace, ...extras]);
  for (const file of writable) ensureExists(file);
  fs.mkdirSync(stateDir, { recursive: true, mode: 0o700 });

  // Collecting garbage in the background would be cut off when the sandbox ends, and leave locks behind.
  let env = withGitSetting({ ...launch.env, TMPDIR: '/tmp' }, 'maintenance.auto', 'false');
  // The keys are out of reach, and an agent's commits are folded into one that Ralph signs.
  if (options.purpose !== 'commit') env = withGitSetting(env, 'commit.gpgsign', 'false');
  for (const name of [...withheld.variables, ...secrets, 'TMP', 'TEMP']) delete env[name];

  const repository = gitDir
    ? protectRepository({ workspace, gitDir, commonGitDir: commonGitDir ?? gitDir })
    : undefined;
  const mounts = mountArguments([
    ['temporary', TEMPORARY],
    ['read', neededFromTemporary({ ...launch, command }, workspace)],
    ['write', [...writable, workspace]],
    ...(repository?.rules ?? []),
    ['read', [stateDir]],
    ['hide', [...withheld.paths, ...hidden]],
  ]);
  return {
    command: program,
    args: [...isolation(), ...mounts, '--chdir', realPath(launch.cwd) ?? launch.cwd, '--', command, ...launch.args],
    cwd: launch.cwd,
    env,
    wraps: true,
    release: repository?.release,
  };
}

/** Puts a launch under bubblewrap. Paths are looked at anew for each launch. */
export function confine(options: SandboxOptions): Confinement {
  const whole: Confinement = (launch) => enclose(launch, options);
  if (options.purpose !== 'commit') return whole;
  return (launch) => (isSignedCommit(launch) ? confineHooksOnly(launch, whole, options.stateDir) : whole(launch));
}
