import { Git } from '../../git/git.ts';
import { mergeWork } from '../../git/merge-work.ts';
import type { Tip } from '../../git/refs.ts';
import { Trees } from '../../git/trees.ts';
import { oneAtATime } from '../../sys/queue.ts';
import { withScratchDir } from '../../sys/scratch.ts';
import type { RunScope } from '../run-scope.ts';
import type { RunBranch } from './run-branch.ts';

/** Enough for the longest queue, several times over. */
const MOST_REMEMBERED = 200;

/** The slots of a run share one, as each builds on what those before it have built. */
export class WorkAhead {
  readonly #scope: RunScope;
  readonly #known = new Map<string, string>();
  readonly #inTurn = oneAtATime();

  constructor(scope: RunScope) {
    this.#scope = scope;
  }

  async on(tip: Tip, ahead: readonly string[], branch: RunBranch): Promise<Tip> {
    if (this.#known.size > MOST_REMEMBERED) this.#known.clear();
    let { tree } = tip;
    // Work with a conflict is left out, as it will leave the queue.
    for (const work of ahead) tree = (await this.add(tree, work, branch)) ?? tree;
    if (tree === tip.tree) return tip;
    const git = new Git(this.#scope.home);
    return { tree, commit: await git.commitTree(tree, tip.commit, 'The stories ahead in the landing queue') };
  }

  /** A tree with `work` on top. Undefined for a conflict. */
  add = (tree: string, work: string, branch: RunBranch): Promise<string | undefined> =>
    this.#inTurn(() => this.#merge(tree, work, branch));

  async #merge(ours: string, work: string, branch: RunBranch): Promise<string | undefined> {
    const [key, { home, planPaths }] = [`${ours} ${work}`, this.#scope];
    const known = this.#known.get(key);
    if (known) return known;
    await branch.fetch(work);
    const tree = await withScratchDir(async (scratch) => {
      const trees = new Trees(new Git(home), scratch);
      const only = (file: string) => !planPaths.includes(file);
      const { changes, conflicts } = await mergeWork(trees, { base: `${work}^`, ours, theirs: work, only });
      return conflicts.length > 0 ? undefined : trees.patch(ours, changes);
    });
    if (tree) this.#known.set(key, tree);
    return tree;
  }
}
