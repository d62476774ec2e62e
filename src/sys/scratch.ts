import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** `use` gets an empty folder, which is removed however it ends. */
export async function withScratchDir<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-'));
  return use(dir).finally(() => fs.rmSync(dir, { recursive: true, force: true }));
}
