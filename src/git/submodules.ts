import fs from 'node:fs';
import path from 'node:path';
import { Git } from './git.ts';

/** The folders that `.gitmodules` names, as it is on disk. */
export async function declaredSubmodules(top: string): Promise<string[]> {
  if (!fs.existsSync(path.join(top, '.gitmodules'))) return [];
  const { stdout } = await new Git(top).try(['config', '-z', '--file=.gitmodules', '--get-regexp', '\\.path$']);
  const folders = stdout
    .toString()
    .split('\0')
    .flatMap((entry) => entry.split('\n')[1] ?? []);
  return folders.map((folder) => path.join(folder, '.')).filter((folder) => !/^(?:\/|\.\.?(?:\/|$))/.test(folder));
}

/** Those that are checked out, at any depth. An inner one comes before the one that holds it. */
export async function submodulesIn(top: string): Promise<string[]> {
  const found: string[] = [];
  for (const folder of await declaredSubmodules(top)) {
    const dir = path.join(top, folder);
    if (!fs.existsSync(path.join(dir, '.git')) || !fs.lstatSync(dir).isDirectory()) continue;
    found.push(...(await submodulesIn(dir)).map((inner) => `${folder}/${inner}`), folder);
  }
  return found;
}
