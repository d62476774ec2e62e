import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';

/** A screenshot of one of the project's runs, and no other file. The project may have been moved since. */
export function readScreenshot({ stateDir }: Project, file: string): Uint8Array<ArrayBuffer> | undefined {
  const [inState] = /runs\/[\w-]+\/screenshots\/[^/.][^/]*\/[^/]+\.png$/.exec(file) ?? [];
  const found = inState && path.join(stateDir, inState);
  return found && fs.lstatSync(found, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(found) : undefined;
}
