// What one tree has that another does not, read as git stores it: so a file in LFS is its pointer.
import type { NewContent } from '../core/check.ts';
import type { Git } from './git.ts';
import { lfsReader } from './lfs.ts';
import { type Change, SUBMODULE } from './trees.ts';

const BATCH_BYTES = 32 * 1024 * 1024;

/** Those of `texts`, each one line of Latin-1, that some file of `tree` holds. They go by stdin, which `ps` does not show. */
export async function heldIn(git: Git, tree: string, texts: readonly string[]): Promise<Set<string>> {
  if (texts.length === 0) return new Set();
  const args = ['grep', '--text', '--no-color', '--only-matching', '-h', '-F', '-f', '-', tree];
  const { stdout } = await git.try(args, { input: Buffer.from(texts.join('\n'), 'latin1'), env: { LC_ALL: 'C' } });
  return new Set(texts.filter((text) => stdout.includes(text, 0, 'latin1')));
}

async function sizesOf(git: Git, oids: readonly string[]): Promise<Map<string, number>> {
  if (oids.length === 0) return new Map();
  const sizes = (await git.text(['cat-file', '--batch-check=%(objectsize)'], { input: oids.join('\n') })).split('\n');
  return new Map(oids.map((oid, index) => [oid, Number(sizes[index]) || 0]));
}

/** `changes` lead away from the tree `from`. `named` turns git's paths into the caller's. */
export async function newContent(
  git: Git,
  from: string,
  changes: readonly Change[],
  named: (path: string) => string,
): Promise<NewContent> {
  const blobs = changes.filter(({ after }) => after?.mode !== SUBMODULE);
  const old = new Set(blobs.flatMap(({ before }) => before?.oid ?? []));
  const sizes = await sizesOf(git, [...old, ...blobs.flatMap(({ after }) => after?.oid ?? [])]);
  const blob = (oid = '') => ({ oid, size: sizes.get(oid) ?? 0 });
  // The guards run several times on the same work, which is usually one batch.
  let last: { input: string; all: Buffer } | undefined;
  return {
    files: blobs.flatMap(({ path, before, after }) =>
      after
        ? { path: named(path), ...blob(after.oid), before: before && blob(before.oid), isMoved: old.has(after.oid) }
        : [],
    ),
    replaced: [...old].map(blob),
    inLfs: lfsReader(git),
    wasThere: (texts) => heldIn(git, from, texts),
    async *read(wanted) {
      for (let next = 0; next < wanted.length; ) {
        const first = next;
        for (let bytes = 0; next < wanted.length && bytes < BATCH_BYTES; ) bytes += wanted[next++]?.size ?? 0;
        const batch = wanted.slice(first, next);
        const input = batch.map(({ oid }) => oid).join('\n');
        if (last?.input !== input) last = { input, all: await git.bytes(['cat-file', '--batch'], { input }) };
        const { all } = last;
        let position = 0;
        for (const one of batch) {
          const start = all.indexOf('\n', position) + 1;
          position = start + one.size + 1;
          yield [one, all.toString('latin1', start, start + one.size)];
        }
      }
    },
  };
}
