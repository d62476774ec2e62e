// Git commits no file of a repository that is inside another.
import fs from 'node:fs';
import path from 'node:path';
import { looksGenerated } from '../../core/generated.ts';
import type { LeftOut } from '../../core/left-out.ts';
import { birthOf } from '../../git/disk.ts';
import { Git } from '../../git/git.ts';
import { declaredSubmodules } from '../../git/submodules.ts';
import type { GuardNote } from '../../loop/ports.ts';
import { type Checkout, CLOCK_LAG_MS } from '../checkout.ts';
import type { SavedWork } from '../saved.ts';

/** Those that no index knows. Each has a closing slash. */
export const nestedRepositories = async (git: Git): Promise<string[]> =>
  (await git.fields(['ls-files', '-z', '--others', '--exclude-standard'])).filter((name) => name.endsWith('/'));

/**
 * Deals with those that were made between the start of the turn and `until`. A scaffolder's loses its `.git`, so that
 * its files are part of the work. A clone is someone else's code, and is taken out whole.
 */
export async function sortNestedRepositories(checkout: Checkout, saved: SavedWork, until: number) {
  const { git, baseIndex, open, isWork } = checkout;
  const [leftOut, notes]: [LeftOut[], GuardNote[]] = [[], []];
  const declared = await declaredSubmodules(git.dir);
  const isNew = (folder: string) => {
    const stat = checkout.stat(`${folder}.git`);
    return stat && birthOf(stat) >= open.since - CLOCK_LAG_MS && birthOf(stat) <= until;
  };
  // One may have been hiding another.
  for (;;) {
    const all = await nestedRepositories(git.withIndex(baseIndex));
    const found = all.filter((folder) => isWork(folder) && isNew(folder) && !declared.includes(folder.slice(0, -1)));
    if (found.length === 0) return { leftOut, notes };
    for (const folder of found) {
      const dir = path.join(git.dir, folder);
      const isClone = fs.lstatSync(`${dir}.git`).isFile() || Boolean(await new Git(dir).ask(['remote']));
      if (isClone && looksGenerated(folder)) {
        checkout.options.gateOutput.change([folder]);
      } else if (isClone) {
        const copy = saved.moveOut(dir, folder);
        leftOut.push({ path: folder, cause: 'clone', saved: copy });
        notes.push({ text: `took out the repository that was cloned into ${folder}`, saved: copy });
      } else {
        const copy = saved.moveOut(`${dir}.git`, `${folder}.git`);
        notes.push({ text: `took out the new ${folder}.git, so that the files there can be committed`, saved: copy });
      }
    }
  }
}
