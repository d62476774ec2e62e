import fs from 'node:fs';
import path from 'node:path';

/** `temporary` is an empty folder that vanishes with the sandbox. */
type Access = 'temporary' | 'write' | 'read' | 'hide';

/** The rule for the deepest path wins, and among rules for one path the last. Paths that do not exist are passed over. */
export type Rule = [access: Access, paths: string[]];

export const isInside = (file: string, dir: string): boolean => file !== dir && file.startsWith(path.join(dir, '/'));

export function realPath(file: string): string | undefined {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return undefined;
  }
}

const ancestorsOf = (file: string): string[] =>
  file === '/' ? [] : [path.dirname(file), ...ancestorsOf(path.dirname(file))];

/** A mount point cannot be renamed, but its parent can, and that would make room for a replacement. */
function pinParents(mounts: Map<string, Access>): void {
  for (const [file, access] of [...mounts]) {
    if (access !== 'read' && access !== 'hide') continue;
    const ancestors = ancestorsOf(file);
    const nearest = ancestors.findIndex((dir) => mounts.has(dir));
    if (mounts.get(ancestors[nearest] ?? '') !== 'write') continue;
    for (const dir of ancestors.slice(0, nearest)) mounts.set(dir, 'write');
  }
}

/** The rules as arguments for bubblewrap. */
export function mountArguments(rules: Rule[]): string[] {
  const mounts = new Map<string, Access>();
  for (const [access, paths] of rules) {
    for (const file of paths.flatMap((file) => realPath(file) ?? [])) mounts.set(file, access);
  }
  pinParents(mounts);

  const args: string[] = [];
  // A hidden folder is sealed last, since a deeper rule may need a mount point in it.
  const seals: string[] = [];
  for (const [file, access] of [...mounts].sort(([a], [b]) => a.length - b.length)) {
    if (access === 'temporary') args.push('--tmpfs', file);
    else if (access === 'write') args.push('--bind', file, file);
    else if (access === 'read') args.push('--ro-bind', file, file);
    else if (!fs.statSync(file).isDirectory()) args.push('--ro-bind', '/dev/null', file);
    else {
      args.push('--tmpfs', file);
      seals.push('--remount-ro', file);
    }
  }
  return [...args, ...seals];
}

/** Only what exists can be mounted. A name with an extension is taken for a file. */
export function ensureExists(file: string): void {
  if (fs.existsSync(file)) return;
  const extension = path.extname(file);
  const isFile = /^\.[a-z]{2,}$/i.test(extension);
  try {
    fs.mkdirSync(isFile ? path.dirname(file) : file, { recursive: true, mode: 0o700 });
    if (isFile) fs.writeFileSync(file, extension === '.json' ? '{}\n' : '', { flag: 'wx', mode: 0o600 });
  } catch {
    // What the user cannot create, they could not write without a sandbox either.
  }
}
