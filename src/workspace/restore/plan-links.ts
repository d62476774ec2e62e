// An agent may put a folder or a link where the plan or the progress was. Writing there would fail, or hit another file.
import fs from 'node:fs';

/** By path, where each file led when the agent got it. Null for one that was no link. */
export type PlanLinks = Record<string, string | null>;

function entryAt(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}

const linkAt = (file: string) => (entryAt(file)?.isSymbolicLink() ? fs.readlinkSync(file) : null);

export const linksOf = (files: readonly string[]): PlanLinks =>
  Object.fromEntries(files.map((file) => [file, linkAt(file)]));

/** What stands at `file` that the agent did not get, if that is no plain file. */
export function intruderAt(file: string, given: string | null): 'folder' | 'link' | undefined {
  if (entryAt(file)?.isDirectory()) return 'folder';
  return [null, given].includes(linkAt(file)) ? undefined : 'link';
}

/** Moves the intruder to `copy`. A link of the user's comes back; the guards bring back the content. */
export function evict(file: string, given: string | null, copy: string): void {
  fs.rmSync(copy, { recursive: true, force: true });
  const link = linkAt(file);
  if (link === null) {
    fs.cpSync(file, copy, { recursive: true, verbatimSymlinks: true });
    fs.rmSync(file, { recursive: true });
  } else {
    fs.symlinkSync(link, copy);
    fs.unlinkSync(file);
  }
  if (given !== null) fs.symlinkSync(given, file);
}
