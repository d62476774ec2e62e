import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../sys/text.ts';

const HOMES = ['', '.ralph', 'ralph', 'scripts/ralph', 'tasks', 'plans', '.ralphy', '.agents/tasks'];
/** Tools that keep a folder for each feature, with a `tasks.md` in it. */
const SPEC_HOMES = ['specs', '.kiro/specs', 'openspec/changes'];
const SET_ASIDE =
  /(?:^|[-_. ])(?:archived?|backups?|bak|old|orig|copy|examples?|samples?|templates?|schema)(?:[-_. \d]|$)/i;

/** Best first: files that exist only to be run, then task lists, then documents that are often prose. */
const RANKS: { name: RegExp; holds?: RegExp }[] = [
  { name: /^prd\.jsonc?$/ },
  {
    name: /^(?:prd\.ya?ml|feature[-_]list\.json|(?:tasks|stories|features|plan)\.(?:json|ya?ml))$/,
    holds: /\b(?:passes|passed|status|completed?|done|userStories|stories)"?\s*:/i,
  },
  { name: /^(?:prd[-_.].+|.+[-_.]prd|feature[-_]list[-_].+)\.json$/ },
  { name: /^(?:@?fix_plan|implementation[-_]plan|ralph_task)\.md$/ },
  {
    name: /^(?:plan|prd|tasks)\.md$/,
    holds: /^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[[ xX]\]|\b(?:passes|status)[*"]*:|^#+ +(?:US-|Task )\d/im,
  },
  { name: /^(?:prd|plan|tasks)[-_].+\.md$/ },
  { name: /^(?:plan|prd|tasks|todo)\.md$/ },
];

function list(folder: string): string[] {
  try {
    return fs.readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Undefined for what is not a readable file. Enough of it to tell a task list from prose or an editor's settings. */
function peek(file: string): string | undefined {
  try {
    if (!fs.statSync(file).isFile()) return undefined;
    const [fd, start] = [fs.openSync(file, 'r'), Buffer.alloc(256 * 1024)];
    try {
      return decodeText(start.subarray(0, fs.readSync(fd, start)));
    } finally {
      fs.closeSync(fd);
    }
  } catch {
    return undefined;
  }
}

function rankOf(root: string, file: string): number {
  const name = path.posix.basename(file).toLowerCase();
  if (SET_ASIDE.test(name) || !RANKS.some((rank) => rank.name.test(name))) return -1;
  const text = peek(path.join(root, file));
  return text === undefined ? -1 : RANKS.findIndex((rank) => rank.name.test(name) && (rank.holds?.test(text) ?? true));
}

/** The plans in the usual places, as paths from `root`, in groups of equal rank, best first. */
export function findPlans(root: string): string[][] {
  const inside = (folder: string) => list(path.join(root, folder)).map((name) => path.posix.join(folder, name));
  const features = SPEC_HOMES.flatMap(inside).filter(
    (folder) => !/\/(?:\.|archived?$|backups?$|examples?$|templates?$)/i.test(folder),
  );
  const files = [...[...HOMES, '.taskmaster/tasks'].flatMap(inside), ...features.map((folder) => `${folder}/tasks.md`)];
  const groups = RANKS.map((): string[] => []);
  const seen = new Set<string>();
  for (const file of files) {
    const group = groups[rankOf(root, file)];
    // A link to a plan is not a second plan.
    const real = group && fs.realpathSync(path.join(root, file));
    if (!real || seen.has(real)) continue;
    seen.add(real);
    group.push(file);
  }
  return groups.filter((group) => group.length > 0);
}
