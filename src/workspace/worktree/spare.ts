// A clean checkout of any commit, beside a workspace.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../../core/errors.ts';
import { isGreen } from '../../core/gate.ts';
import { folderOf } from '../../core/generated.ts';
import { statIn } from '../../git/disk.ts';
import { Git } from '../../git/git.ts';
import { tipOf } from '../../git/refs.ts';
import type { Tree, TreeOptions } from '../../loop/ports.ts';
import { oneAtATime } from '../../sys/queue.ts';
import { GateOutput } from '../gate-output.ts';
import { type Place, type RunScope, slotDir } from '../run-scope.ts';
import { treeIn } from '../tree.ts';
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
      const setup = await this.#worktree.setup.supply(options.job, options.signal);
      for (const name of options.local ?? []) this.#bringIn(name, setup !== undefined && !isGreen(setup));
      return use({ ...treeIn(this.#scope, this.#place, options), setup });
    });
  }

  /** Dependencies are too large to copy, so they are linked where the setup has not made them. Build output stays away. */
  #bringIn(file: string, hasSetupFailed: boolean): void {
    const name = path.join(this.#scope.prefix, file).replace(/\/$/, '');
    const [from, to] = [path.join(this.#owner.git.dir, name), path.join(this.#place.git.dir, name)];
    const stat = statIn(this.#owner.git.dir, name);
    const isLinked = stat?.isDirectory() === true;
    if (isLinked && (folderOf(file, 'output') || (fs.existsSync(to) && !hasSetupFailed))) return;
    fs.rmSync(to, { recursive: true, force: true });
    fs.mkdirSync(path.dirname(to), { recursive: true });
    if (isLinked || stat?.isSymbolicLink()) fs.symlinkSync(from, to);
    else if (stat?.isFile()) fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  }
}
