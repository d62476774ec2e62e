// Versions of the user's files that had to be set aside. Only the user deletes them, and until then the report asks.
import fs from 'node:fs';
import path from 'node:path';
import { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';

export interface Kept {
  /** What happened, as a sentence. */
  text: string;
  /** Their copies are in the folder, under these paths from the top of the repository. */
  files: string[];
}

const keptDir = (stateDir: string) => path.join(stateDir, 'kept');

/** Returns a new folder, in which the caller then puts the copies. */
export function keepAside(stateDir: string, kept: Kept): string {
  const folder = fs.mkdtempSync(path.join(makePrivateDir(keptDir(stateDir)), `${Date.now().toString(36)}-`));
  writeAtomic(`${folder}.json`, JSON.stringify(kept), { mode: PRIVATE_FILE });
  return folder;
}

/** Oldest first, with the files whose copies are still there. */
export function listKept(stateDir: string): (Kept & { folder: string })[] {
  const dir = keptDir(stateDir);
  return (fs.existsSync(dir) ? fs.readdirSync(dir).sort() : []).flatMap((name) => {
    const folder = path.join(dir, name);
    const kept = readJson<Kept>(`${folder}.json`);
    const files = kept?.files.filter((file) => fs.lstatSync(path.join(folder, file), { throwIfNoEntry: false })) ?? [];
    return kept && files.length > 0 ? { ...kept, files, folder } : [];
  });
}
