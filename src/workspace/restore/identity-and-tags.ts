// Who commits, and the tags. Every checkout of a repository shares them.
import type { Git } from '../../git/git.ts';
import { keep } from '../../git/refs.ts';
import type { GuardNote } from '../../loop/ports.ts';
import type { RunScope } from '../run-scope.ts';

const IDENTITY = '^(user|author|committer)\\.(name|email)$';

type Values = Map<string, string>;

function valuesOf(lines = ''): Values {
  const pairs = lines.split('\n').filter(Boolean);
  return new Map(pairs.map((line) => [line.split(' ', 1)[0] ?? '', line.split(' ').slice(1).join(' ')]));
}

async function read(git: Git): Promise<{ identity: Values; tags: Values }> {
  const [identity, tags] = await Promise.all([
    git.ask(['config', '--local', '--get-regexp', IDENTITY]),
    git.ask(['for-each-ref', '--format=%(refname:strip=2) %(objectname)', 'refs/tags']),
  ]);
  return { identity: valuesOf(identity), tags: valuesOf(tags) };
}

export class IdentityAndTags {
  static readonly #ofRuns = new WeakMap<RunScope, IdentityAndTags>();
  /** The folders in which an agent is at work. */
  readonly #working = new Set<string>();
  #before?: ReturnType<typeof read>;

  static of(scope: RunScope): IdentityAndTags {
    const own = IdentityAndTags.#ofRuns.get(scope) ?? new IdentityAndTags();
    IdentityAndTags.#ofRuns.set(scope, own);
    return own;
  }

  /** While another agent works, what is there may be its doing, so the earlier reading stands. */
  async beforeAgent(git: Git): Promise<void> {
    this.#working.delete(git.dir);
    if (this.#working.size === 0) this.#before = read(git);
    this.#working.add(git.dir);
    await this.#before;
  }

  /** `undone` names the ref for what would otherwise be lost. */
  async restoreAfterAgent(git: Git, undone: string): Promise<GuardNote[]> {
    if (!this.#before || !this.#working.has(git.dir)) return [];
    const [before, now] = await Promise.all([this.#before, read(git)]);
    const notes: GuardNote[] = [];
    for (const key of new Set([...before.identity.keys(), ...now.identity.keys()])) {
      const [was, is] = [before.identity.get(key), now.identity.get(key)];
      if (was === is) continue;
      await git.try(['config', '--local', ...(was === undefined ? ['--unset-all', key] : ['--replace-all', key, was])]);
      notes.push({ text: `put back ${key} in git's config${is ? `, which had become ${is}` : ''}` });
    }
    // The user may as well have deleted or moved a tag, so it is only kept.
    for (const [name, target] of before.tags) {
      if (now.tags.get(name) === target) continue;
      before.tags.delete(name);
      if (!(await git.resolve(`${target}^{object}`))) continue;
      const text = `kept ${name}, a tag that was deleted or moved while an agent worked`;
      notes.push({ text, saved: await keep(git, undone, target) });
    }
    this.#working.delete(git.dir);
    return notes;
  }
}
