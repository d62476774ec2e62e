import fs from 'node:fs';
import path from 'node:path';
import { readExact } from '../sys/text.ts';
import type { Tree } from './workspaces.ts';

/** The files under `root`. Whatever cannot be read counts as absent. */
export const treeAt = (root: string): Tree => ({
  read(file) {
    try {
      const target = path.resolve(root, file);
      return fs.statSync(target).isFile() ? readExact(target) : undefined;
    } catch {
      return undefined;
    }
  },
  list(dir) {
    try {
      return fs.readdirSync(path.resolve(root, dir)).sort();
    } catch {
      return [];
    }
  },
});
