// Work that git ignores: the gates see it, and the commit will not have it. Often a rule such as `lib/` is to blame.
import path from 'node:path';
import type { Checkout } from '../../git/checkout.ts';
import { birthOf, statIn } from '../../git/disk.ts';
import { isCode, looksGenerated } from '../../git/litter.ts';
import { CLOCK_LAG_MS, isIgnoreFile } from '../../git/sweep.ts';
import { ignoredFiles } from './ignored.ts';

const MOST_LOOKED_AT = 5000;

const MADE_BY_TOOL = /generated|[._/](?:gen|g|pb|pb2|d|min|bundle|local)[._/]|(?:^|\/)(?:\.|_version\.)/;
const JAVASCRIPT = /\.[cm]?jsx?$/;
const TYPESCRIPT = /\.[cm]?tsx?$/;

/** JavaScript is a compiler's in a TypeScript project, and wherever a source has its name. */
function compiledAmong(tracked: readonly string[]): (file: string) => boolean {
  const scripts = tracked.filter((file) => JAVASCRIPT.test(file));
  const typed = tracked.filter((file) => TYPESCRIPT.test(file));
  const names = new Set([...scripts, ...typed].map((file) => path.parse(file).name));
  return (file) => JAVASCRIPT.test(file) && (typed.length > scripts.length || names.has(path.parse(file).name));
}

const snapshotGit = ({ git, snapshots }: Checkout) => git.withIndex(snapshots.index);

/** Looks while the gates run, as that takes a walk through the whole tree. The answer is for when they have ended. */
export function watchForStowaways(checkout: Checkout): () => Promise<string[]> {
  const gatedAt = Date.now();
  const ignored = ignoredFiles(snapshotGit(checkout), MOST_LOOKED_AT);
  // After a red gate, nobody asks.
  ignored.catch(() => {});
  return async () => stowawaysAmong(await ignored, checkout, gatedAt);
}

/** Those that were made since an agent first had the story, and that the gates did not write. */
async function stowawaysAmong(ignored: readonly string[], checkout: Checkout, gatedAt: number): Promise<string[]> {
  const began = (checkout.open.began ?? Infinity) - CLOCK_LAG_MS;
  const isAgents = (file: string) => {
    const stat = checkout.stat(file);
    return stat !== undefined && birthOf(stat) >= began && stat.mtimeMs <= gatedAt;
  };
  const made = ignored.filter(
    (file) => checkout.isWork(file) && !MADE_BY_TOOL.test(file) && !looksGenerated(file) && isAgents(file),
  );
  if (made.length === 0) return [];

  const tracked = await snapshotGit(checkout).fields(['ls-files', '-z']);
  // Tests leave data behind all the time, so anything but code counts only where the story has changed the rules.
  const excludes = statIn(checkout.options.commonDir, 'info/exclude');
  const hasNewRules = checkout.changes.some(isIgnoreFile) || (excludes?.mtimeMs ?? 0) >= began;
  const kinds = new Set(hasNewRules ? tracked.map((file) => path.extname(file)).filter(Boolean) : []);
  const isCompiled = compiledAmong(tracked);
  return made.filter((file) => (isCode(file) || kinds.has(path.extname(file))) && !isCompiled(file));
}
