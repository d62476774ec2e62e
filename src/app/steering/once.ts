// A request whose reply was lost can be sent again.

import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import { withEditLock } from '../../store/lock.ts';
import { namesIn, PRIVATE_FILE, readJson, writeAtomic } from '../../sys/files.ts';
import { sha256 } from '../../sys/hash.ts';

const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

const digestOf = (value: unknown) => sha256(JSON.stringify(value));

/** Carries `request` out, unless that has been done under this id: then it gives the same reply. A failure is not kept. */
export async function once<Reply>(
  { stateDir }: Project,
  id: string | undefined,
  request: object,
  carryOut: () => Promise<Reply>,
): Promise<Reply> {
  if (id === undefined) return carryOut();
  const all = path.join(stateDir, 'requests');
  const folder = path.join(all, digestOf(id));
  const file = path.join(folder, 'reply.json');
  const asked = digestOf(
    Object.entries(request)
      .filter(([, value]) => value !== undefined)
      .sort(),
  );
  // Each id has a lock of its own, so that a stop never waits behind a slow request.
  return withEditLock(folder, async () => {
    const earlier = readJson<{ asked: string; reply: Reply }>(file);
    if (earlier?.asked === asked) return earlier.reply;
    if (earlier) throw usageError(`Another request has had the id ${id}.`, 'Give each request an id of its own.');
    const reply = await carryOut();
    writeAtomic(file, JSON.stringify({ asked, reply }), { mode: PRIVATE_FILE });
    forgetOld(all);
    return reply;
  });
}

function forgetOld(all: string): void {
  for (const folder of namesIn(all).map((name) => path.join(all, name))) {
    const stat = fs.statSync(folder, { throwIfNoEntry: false });
    if (stat && stat.mtimeMs < Date.now() - KEPT_MS) fs.rmSync(folder, { recursive: true, force: true });
  }
}
