// Picks out of a story's work what a tool or a crash left in the project.
import fs from 'node:fs';
import path from 'node:path';
import { isCoreDump, mayBeCoreDump, toolPathOf } from '../core/generated.ts';
import type { Change } from '../git/trees.ts';
import { quietly } from '../sys/files.ts';
import type { Checkout } from './checkout.ts';

function startOf(file: string): Uint8Array {
  const bytes = Buffer.alloc(18);
  quietly(() => {
    const descriptor = fs.openSync(file, 'r');
    quietly(() => fs.readSync(descriptor, bytes));
    fs.closeSync(descriptor);
  });
  return bytes;
}

/** The work's new files in the likes of `node_modules`, each with that folder, unless the project commits it. */
export async function toolFiles(checkout: Checkout): Promise<Map<Change, string>> {
  const [present, committed] = [new Map<string, boolean>(), new Map<string, boolean>()];
  const exists = (file: string) => present.get(file) ?? present.set(file, !!checkout.stat(file)).get(file) ?? false;
  const isDump = ({ path: file, after }: Change) =>
    mayBeCoreDump(file) && after?.mode.startsWith('100') && isCoreDump(startOf(path.join(checkout.git.dir, file)));
  const found = new Map<Change, string>();
  for (const change of checkout.changes.filter(({ before }) => !before)) {
    const place = toolPathOf(change.path, exists) ?? (isDump(change) ? change.path : undefined);
    if (!place) continue;
    if (!committed.has(place)) committed.set(place, await checkout.isInHead(place));
    if (!committed.get(place)) found.set(change, place);
  }
  return found;
}
