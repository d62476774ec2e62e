// Versions of the user's files that had to be set aside. Only the user deletes them, and until then the report asks.
import fs from 'node:fs';
import path from 'node:path';
import type { Plan } from '../core/plan.ts';
import { makePrivateDir, PRIVATE_FILE, readBytes, readJson, writeAtomic } from '../sys/files.ts';

export interface Kept {
  /** What happened, as a sentence. */
  text: string;
  /** Their copies are in the folder, under these paths from the top of the repository. */
  files: string[];
  /** For an edit of the plan: its path from the project's root, and in base64 the version that was edited. */
  plan?: { file: string; base: string };
}

const keptDir = (stateDir: string) => path.join(stateDir, 'kept');

/** Returns a new folder, in which the caller then puts the copies. */
export function keepAside(stateDir: string, kept: Kept): string {
  const folder = fs.mkdtempSync(path.join(makePrivateDir(keptDir(stateDir)), `${Date.now().toString(36)}-`));
  writeAtomic(`${folder}.json`, JSON.stringify(kept), { mode: PRIVATE_FILE });
  return folder;
}

/** Keeps `edited`, a version of the plan `base`, unless it is kept already. Returns the copy. */
export function keepPlanEdit(stateDir: string, text: string, base: Plan, edited: Uint8Array): string {
  const name = path.basename(base.file);
  const copies = listKept(stateDir).flatMap(({ plan, folder }) => (plan ? path.join(folder, name) : []));
  const known = copies.find((copy) => readBytes(copy)?.equals(edited));
  if (known) return known;
  const plan = { file: base.file, base: Buffer.from(base.bytes).toString('base64') };
  const copy = path.join(keepAside(stateDir, { text, files: [name], plan }), name);
  writeAtomic(copy, edited, { mode: PRIVATE_FILE });
  return copy;
}

/** Keeps `content`, a version of `file`, which is a path from the top of the repository. */
export function keepVersion(stateDir: string, text: string, file: string, content: Uint8Array): void {
  writeAtomic(path.join(keepAside(stateDir, { text, files: [file] }), file), content);
}

export function dropKept(folder: string): void {
  for (const entry of [folder, `${folder}.json`]) fs.rmSync(entry, { recursive: true, force: true });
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
