// What a git remote's URL says about where its repository lives.

export interface Address {
  hostname: string;
  /** `owner/name` */
  repo: string;
  /** The forge's own address, with any sub-path. Only an http remote tells it. */
  site?: string;
  password?: string;
}

/** Undefined for a folder, and for a URL that names no owner. */
export function addressOf(remote: string): Address | undefined {
  const [, host, rest] = /^((?:[^/@]+@)?(?:\[[^\]/]+\]|[^/:]+)):(?!\/\/|:)(.*)$/.exec(remote) ?? [];
  const text = host ? `ssh://${host}/${rest}` : remote;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || url.protocol === 'file:') return undefined;
  const parts = url.pathname.split('/').filter(Boolean);
  const repo = parts
    .slice(-2)
    .join('/')
    .replace(/\.git$/, '');
  if (!/^[\w.-]+\/[\w.-]+$/.test(repo)) return undefined;
  const site = /^https?:$/.test(url.protocol) ? [url.origin, ...parts.slice(0, -2)].join('/') : undefined;
  return { hostname: url.hostname.toLowerCase(), repo, site, password: url.password || undefined };
}

const machineOf = (hostname: string) => hostname.replace(/^(?:127\.\d+\.\d+\.\d+|\[::1\])$/, 'localhost');

export const isSameHost = (a: string, b: string): boolean => machineOf(a) === machineOf(b);

export const isSameName = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && a.toLowerCase() === b?.toLowerCase();

export function issueAt(url: string): { repo: string; number: number } | undefined {
  const [, repo, number] = /\/([\w.-]+\/[\w.-]+)\/issues\/(\d+)$/.exec(url) ?? [];
  return repo ? { repo, number: Number(number) } : undefined;
}
