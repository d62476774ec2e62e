// A clean checkout of any commit, beside a workspace.

import path from 'node:path';
import { RalphError } from '../../core/errors.ts';
import { isGreen } from '../../core/gate.ts';
import { Git } from '../../git/git.ts';
import { tipOf } from '../../git/refs.ts';
import { declaredSubmodules } from '../../git/submodules.ts';
import type { Tree, TreeOptions } from '../../loop/ports.ts';
import { oneAtATime } from '../../sys/queue.ts';
import { GateOutput } from '../gate-output.ts';
import { type Place, type RunScope, slotDir } from '../run-scope.ts';
import { treeIn } from '../tree.ts';
import { bringIn } from './bring-in.ts';
import { Worktree, worktreePlace } from './worktree.ts';

export class SpareWorktree {
  readonly #scope: RunScope;
  readonly #owner: Place;
  readonly #place: Place;
  readonly #worktree: Worktree;
  readonly #inTurn = oneAtATime();

  constructor(scope: RunScope, owner: Place) {
    const name = `${owner.name}-spare`;
    // What a setup makes here is no gate output anywhere else.
    this.#scope = { ...scope, gateOutput: new GateOutput(slotDir(scope.stateDir, name)) };
    this.#owner = owner;
    this.#place = worktreePlace(scope, owner.commonDir, name);
    this.#worktree = new Worktree(this.#scope, this.#place);
  }

  use<T>(commit: string, options: TreeOptions, use: (tree: Tree) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      const tip = await tipOf(new Git(this.#scope.home), commit);
      if (!tip) throw new RalphError('git', `The commit ${commit} is gone.`, { next: 'Start Ralph again.' });
      await this.#worktree.resetTo(tip);
      await this.#worktree.setup.removeStrays();
      const setup = options.borrows ? undefined : await this.#worktree.setup.supply(options.job, options.signal);
      const submodules = options.borrows ? await declaredSubmodules(this.#owner.git.dir) : [];
      const names = [...(options.local ?? []).map((file) => path.join(this.#scope.prefix, file)), ...submodules];
      const isBare = options.borrows || (setup !== undefined && !isGreen(setup));
      if (isBare) this.#worktree.setup.forget();
      bringIn(this.#owner.git.dir, this.#place.git.dir, names, { isBare, withOutput: options.borrows === true });
      return use({ ...treeIn(this.#scope, this.#place, options), setup });
    });
  }
}
