// What the user does to the files while a story is open, and nobody else has them.
import type { Git } from '../git/git.ts';
import type { Trees } from '../git/trees.ts';

export interface UsersEdits {
  /** The files as the user found them, and as they left them. */
  from: string;
  to: string;
  only(file: string): boolean;
}

/**
 * `base` with those edits. One that cannot be told from the story's work is a touch-up, and stays part of that work,
 * unless it has left none of the story's lines in its file.
 */
export async function withUsersEdits({ git, trees }: { git: Git; trees: Trees }, base: string, edits: UsersEdits) {
  const { from, to, only } = edits;
  const { tree, conflicts } = await trees.merge({ base: from, ours: base, theirs: to, prefer: 'ours', only });
  if (conflicts.length === 0) return tree;
  const replaced = new Set<string>();
  for (const file of conflicts) {
    const linesIn = async (version: string) => new Set((await git.show(version, file))?.toString().split('\n'));
    const [before, worked, now] = [await linesIn(base), await linesIn(from), await linesIn(to)];
    if (![...worked].some((line) => line.trim() && !before.has(line) && now.has(line))) replaced.add(file);
  }
  return trees.patch(
    tree,
    (await trees.diff(tree, to)).filter(({ path }) => replaced.has(path)),
  );
}
