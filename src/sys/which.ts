import fs from 'node:fs';
import path from 'node:path';

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The absolute path of the program that a shell would run for `name`. */
export function which(name: string, env: Record<string, string | undefined> = process.env): string | undefined {
  const dirs = name.includes('/') ? ['.'] : (env.PATH?.split(path.delimiter) ?? []);
  return dirs.map((dir) => path.resolve(dir, name)).find(isExecutable);
}
