import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file that ships with Ralph, such as `prompts/story.md`, whether this runs from the bundle or the source. */
export function packageFile(...segments: string[]): string {
  let dir = path.dirname(fileURLToPath(import.meta.url));
  while (!fs.existsSync(path.join(dir, 'prompts')) && dir !== path.dirname(dir)) dir = path.dirname(dir);
  return path.join(dir, ...segments);
}
