// Work that has not passed the guards travels through a fleet's remote, where no secret and no huge file may go.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { PushInput } from '../../checks/allowed.ts';
import { listOf } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { newContent } from '../../git/new-content.ts';
import { keep } from '../../git/refs.ts';
import { reversed, Trees } from '../../git/trees.ts';
import { mask } from '../../sys/secrets/mask.ts';

/** A commit of work, without its changes to such files. The whole of it stays in this repository. */
export async function pushable(
  git: Git,
  commit: string,
  { prefix, allow }: { prefix: string; allow: readonly string[] },
): Promise<{ commit: string; warning?: string }> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-'));
  try {
    const [trees, parent] = [new Trees(git, scratch), `${commit}^`];
    const named = (file: string) => path.posix.relative(`/${prefix}`, `/${file}`);
    const changes = await trees.diff(parent, commit);
    const content = await newContent(git, parent, changes, named);
    const input: PushInput = { newContent: async () => content, story: { id: '' }, grants: { allow } };
    const refused = await (await import('../../checks/index.ts')).unpushable(input);
    if (refused.length === 0) return { commit };
    const tree = await trees.patch(commit, changes.filter((one) => refused.includes(named(one.path))).map(reversed));
    const saved = await keep(git, `refs/ralph/withheld/${commit.slice(0, 12)}`, commit);
    return {
      commit: await git.commitTree(tree, parent, 'Unfinished work, without what may not be pushed'),
      warning: mask(
        `Kept out of the remote, for a secret or for size: ${listOf(refused)}. It is in ${git.dir}, under ${saved}`,
      ),
    };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
