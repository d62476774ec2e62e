// From a checkout's remotes to its forge: where the branch is pushed, and which repository it is proposed to.
import { loadConfig } from '../../config/index.ts';
import { gitOf, type Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import { listOf } from '../../core/text.ts';
import { type Address, addressOf, isSameHost, isSameName } from '../../forges/address.ts';
import type { Forge } from '../../forges/forge.ts';
import { openForge } from '../../forges/index.ts';
import type { Git } from '../../git/git.ts';
import { exec } from '../../sys/exec.ts';
import { addSecret } from '../../sys/secrets/known.ts';
import { which } from '../../sys/which.ts';
import { learnSecrets } from '../secrets.ts';

export interface Connection {
  git: Git;
  forge: Forge;
  /** The remote that takes the pushes, and the repository behind it. */
  remote: string;
  head: Address;
  /** The remote that has the forge's repository, where one does. */
  baseRemote?: string;
  defaultBranch: string;
  /** The repository that this one is a fork of, where no remote leads there. */
  unusedParent?: string;
}

export const refuse = (message: string, next: string): RalphError => new RalphError('repository', message, { next });

export function repositoryOf(project: Project): Git {
  const git = gitOf(project);
  if (git) return git;
  throw refuse(
    `${project.root} is not in a git repository, so it has no branch and no forge.`,
    'Run it in a checkout, or name a project with -p.',
  );
}

/** Not the remote that the branch tracks: in a fork, that is often the one that takes no pushes. */
export async function chooseRemote(git: Git, branch: string | undefined, asked?: string): Promise<string> {
  const remotes = await git.lines(['remote']);
  if (remotes.length === 0) throw refuse('This repository has no remote.', 'Add one with: git remote add origin URL');
  const wanted =
    asked ??
    (branch && (await git.ask(['config', `branch.${branch}.pushRemote`]))) ??
    (await git.ask(['config', 'remote.pushDefault'])) ??
    (remotes.length === 1 ? remotes[0] : undefined);
  if (remotes.includes(wanted ?? 'origin')) return wanted ?? 'origin';
  const problem = wanted === undefined ? 'There are several remotes' : `There is no remote named ${wanted}`;
  throw refuse(`${problem}.`, `Choose one of ${listOf(remotes)} with: git config remote.pushDefault NAME`);
}

/** `git@work:…` may be an alias of the user's ssh config. `ssh -G` only prints that. */
async function withRealHost(address: Address): Promise<Address> {
  const ssh = address.site || address.hostname.includes('.') ? undefined : which('ssh');
  const settings = ssh && (await exec(ssh, ['-G', '--', address.hostname], { timeoutMs: 5000 })).stdout.toString();
  const hostname = /^hostname (\S+)/m.exec(settings ?? '')?.[1]?.toLowerCase() ?? address.hostname;
  return { ...address, hostname: hostname.replace(/^(?:ssh|www)\.(?=github\.com$)/, '') };
}

/** As git rewrites it, unless that leads to a folder. */
export async function addressOfRemote(git: Git, name: string, use: 'push' | 'fetch'): Promise<Address | undefined> {
  const urls = [
    await git.ask(['remote', 'get-url', ...(use === 'push' ? ['--push'] : []), '--', name]),
    use === 'push' ? await git.ask(['config', `remote.${name}.pushurl`]) : undefined,
    await git.ask(['config', `remote.${name}.url`]),
  ];
  const [address] = urls.flatMap((url) => addressOf(url ?? '') ?? []);
  if (address?.password && address.password.length >= 8) addSecret('REMOTE_PASSWORD', address.password);
  return address && withRealHost(address);
}

/** The login has been tried once this returns. */
export async function connect(project: Project, remote: string, signal?: AbortSignal): Promise<Connection> {
  const git = repositoryOf(project);
  const config = await loadConfig(project.root);
  await learnSecrets(project, config);
  const head = await addressOfRemote(git, remote, 'push');
  if (!head) {
    throw refuse(
      `The remote ${remote} is not on a forge.`,
      `Give it an address such as https://HOST/OWNER/NAME.git with: git remote set-url ${remote} URL`,
    );
  }
  const names = await git.lines(['remote']);
  const chosen = (await git.ask(['config', '--get-regexp', String.raw`^remote\..*\.gh-resolved$`, '^base$']))?.split(
    '.',
  )[1];
  const sources: (Address & { name: string })[] = [];
  // In the order in which they may be the repository that a fork came from.
  for (const name of new Set([chosen, 'upstream', remote, 'origin', ...names])) {
    const address = name && names.includes(name) && (await addressOfRemote(git, name, 'fetch'));
    if (address && isSameHost(address.hostname, head.hostname)) sources.push({ ...address, name });
  }
  const { at, parent, defaultBranch } = await openForge(head, { kind: config.forge, others: sources, signal });
  const isBase = ({ name, repo }: (typeof sources)[number]) =>
    name === chosen || (parent !== undefined && (name === 'upstream' || isSameName(repo, parent)));
  const base = sources.find(isBase) ?? sources.find(({ repo }) => isSameName(repo, head.repo));
  const forge = at(base?.repo ?? head.repo);
  const isOwn = isSameName(forge.repo, head.repo);
  return {
    git,
    forge,
    remote,
    head,
    baseRemote: base?.name,
    defaultBranch: isOwn ? defaultBranch : (await forge.repository()).defaultBranch,
    unusedParent: isOwn && !chosen ? parent : undefined,
  };
}
