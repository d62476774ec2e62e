// The plan and the progress, in a ref of the remote that moves by compare-and-swap. So ignored ones travel too.
import { outlineOf, type PlanFiles, parsePlan, RalphError } from '../../../../src/addon.ts';
import type { PlanChange } from '../protocol.ts';
import { Gone, type Move, type Remote, runRef } from './remote.ts';

export interface Contents {
  planFiles: PlanFiles;
  /** The prompt file as it is now. */
  prompt?: string;
  /** The latest changes to the stories. All that the workflow may not have heard of are among them. */
  changes: PlanChange[];
  /** No task with a lower serial may move the branch or amend the plan any more. */
  fence: number;
  /** The first serial of the amendment that was made last. */
  amended: number;
}

export interface PlanVersion extends Contents {
  commit: string;
}

/** The plan files as JSON. Latin-1 keeps every byte of the plan. */
export interface StoredPlanFiles {
  plan?: { file: string; bytes: string; list?: string };
  progress?: string;
}

export const storedOf = ({ plan, progress }: PlanFiles): StoredPlanFiles => ({
  plan: plan && { file: plan.file, bytes: Buffer.from(plan.bytes).toString('latin1'), list: plan.list },
  progress,
});

export const planFilesOf = async ({ plan, progress }: StoredPlanFiles): Promise<PlanFiles> => ({
  plan: plan && (await parsePlan(plan.file, Buffer.from(plan.bytes, 'latin1'), plan.list)),
  progress,
});

export const areSamePlanFiles = (a: PlanFiles, b: PlanFiles): boolean =>
  JSON.stringify(storedOf(a)) === JSON.stringify(storedOf(b));

/** The keys, and the name of the ref, are a stored format. */
const dataOf = ({ planFiles, prompt, changes, fence, amended }: Contents) => ({
  ledger: storedOf(planFiles),
  prompt,
  changes,
  fence,
  amended,
});

/** `contents` with other plan files. With `by`, a change to their stories is put on record for the workflow. */
export function withPlanFiles(contents: Contents, planFiles: PlanFiles, by?: PlanChange['by']): Contents {
  const [before, stories] = [contents.planFiles, planFiles].map(({ plan }) => plan?.stories.map(outlineOf) ?? []);
  if (!by || !stories || JSON.stringify(before) === JSON.stringify(stories)) return { ...contents, planFiles };
  const number = (contents.changes.at(-1)?.number ?? 0) + 1;
  return { ...contents, planFiles, changes: [...contents.changes, { number, stories, by }] };
}

export const overtaken = (): RalphError =>
  new RalphError('failed', 'The run has gone on without this task.', { next: 'Nothing needs to be done.' });

export class SharedPlanStore {
  readonly #remote: Remote;
  readonly #ref: string;
  /** As last seen. */
  latest?: PlanVersion;

  constructor(remote: Remote, run: string) {
    this.#remote = remote;
    this.#ref = runRef(run, 'books');
  }

  /** The move that opens them. */
  async opening(planFiles: PlanFiles, prompt: string | undefined): Promise<Move> {
    const to = await this.#remote.pack(dataOf({ planFiles, prompt, changes: [], fence: 0, amended: 0 }));
    return { ref: this.#ref, to, from: '' };
  }

  async read(): Promise<PlanVersion> {
    const commit = await this.#remote.look(this.#ref);
    if (!commit) throw new Gone(this.#remote.url, this.#ref);
    if (commit === this.latest?.commit) return this.latest;
    const { ledger, ...data } = await this.#remote.unpack<ReturnType<typeof dataOf>>(commit);
    this.latest = { ...data, planFiles: await planFilesOf(ledger), commit };
    return this.latest;
  }

  /** One try at replacing `before`, in one step with `also`. Undefined where any of those refs had moved. */
  async swap(before: PlanVersion, after: Contents, ...also: Move[]): Promise<PlanVersion | undefined> {
    const commit = await this.#remote.pack(dataOf(after), before.commit);
    if (await this.#remote.push({ ref: this.#ref, from: before.commit, to: commit }, ...also)) {
      this.latest = { ...after, commit };
      return this.latest;
    }
    // A push can arrive and its answer get lost. Repeating it is then refused.
    const now = await this.read();
    return (await this.#remote.git.isAncestor(commit, now.commit)) ? now : undefined;
  }

  /** `change` is called again whenever someone else was quicker. */
  async update(change: (version: PlanVersion) => Contents): Promise<PlanVersion> {
    await this.read();
    return this.#remote.contend(async () => {
      const before = this.latest ?? (await this.read());
      const after = change(before);
      return JSON.stringify(dataOf(after)) === JSON.stringify(dataOf(before)) ? before : this.swap(before, after);
    });
  }

  /** From here on, no task below `serial` can land anything, however late it wakes up. */
  raiseFence(serial: number): Promise<PlanVersion> {
    return this.update((version) => ({ ...version, fence: Math.max(version.fence, serial) }));
  }
}
