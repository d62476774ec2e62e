// A story's changes, cut to what a page can show.

import path from 'node:path';
import type { Gap } from '../../core/proof.ts';
import { printable, shellQuote } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { copyIndex } from '../../git/indexes.ts';
import { emptyTree } from '../../git/refs.ts';
import { withScratchDir } from '../../sys/scratch.ts';

const MOST_FILES = 200;
const MOST_LINES_A_FILE = 1500;
const MOST_LINES = 6000;
const MOST_CHARACTERS_A_FILE = 200_000;
/** Git takes a larger file for a binary one. Lines are counted in any file that can land, and shown from smaller ones. */
const [LARGEST_COUNTED, LARGEST_SHOWN] = ['64m', '8m'];

/** Neither the user's habits nor a program that the repository names may shape the text. */
const DIFF = [
  ...['-c', 'diff.suppressBlankEmpty=false'],
  ...['--literal-pathspecs', 'diff', '--no-ext-diff', '--no-textconv', '--no-color', '--no-relative'],
  ...['--submodule=short', '--find-renames', '--raw', '--numstat', '-z'],
];

export interface FileDiff {
  path: string;
  /** Its name before it was moved. */
  from?: string;
  added: number;
  removed: number;
  /** How its mode has changed, such as "now executable". */
  mode?: string;
  /** The hunks, without the file's header. */
  patch?: string;
  omitted?: 'binary' | 'size';
  /** The plan or the progress file, which change with every story. */
  bookkeeping: boolean;
}

export interface Diff {
  source: 'landed' | 'shelved' | 'unfinished' | 'checkout';
  commit?: string;
  /** The lines of this commit that no test notices. */
  unnoticed?: Gap[];
  added: number;
  removed: number;
  files: FileDiff[];
  moreFiles: number;
  /** Shows the whole of it. */
  command: string;
}

type Counted = Omit<FileDiff, 'bookkeeping'>;

const MODES: Record<string, string> = {
  100644: 'a plain file',
  100755: 'executable',
  120000: 'a link',
  160000: 'a submodule',
};
const ABSENT = '000000';

function describeMode(before = ABSENT, after = ABSENT): string | undefined {
  if (before === after || after === ABSENT) return undefined;
  if (before === ABSENT) return after === '100644' ? undefined : `new, and ${MODES[after]}`;
  return before === '100755' && after === '100644' ? 'no longer executable' : `now ${MODES[after]}`;
}

function parse(output: string): Counted[] {
  const end = output.indexOf('\0\0');
  const counts = end < 0 ? output : output.slice(0, end + 1);
  // A file that becomes a link has two sections, under the same first line.
  const sections = new Map<string, string>();
  for (const section of end < 0 ? [] : output.slice(end + 2).split(/(?<=\n)(?=diff --git )/)) {
    const [header, start] = [section.slice(0, section.indexOf('\n')), section.indexOf('\n@@')];
    sections.set(header, (sections.get(header) ?? '') + (start < 0 ? '' : section.slice(start + 1)));
  }
  const patches = [...sections.values()];
  const raw = [...counts.matchAll(/:(\d{6}) (\d{6}) \w+ \w+ (?:[RC]\d+\0[^\0]+|\w+)\0[^\0]+\0/gy)];
  const entries = counts
    .slice(raw.reduce((length, [whole]) => length + whole.length, 0))
    .matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  return [...entries].map(([, added, removed, from, file = ''], index) => ({
    path: file,
    from,
    added: Number(added) || 0,
    removed: Number(removed) || 0,
    mode: describeMode(raw[index]?.[1], raw[index]?.[2]),
    patch: patches[index],
    omitted: added === '-' ? 'binary' : undefined,
  }));
}

async function compare(git: Git, range: string[], bookkeeping: readonly string[]) {
  const read = async (largest: string, ...args: string[]) =>
    parse(await git.text(['-c', `core.bigFileThreshold=${largest}`, ...DIFF, ...range, ...args]));
  const all = (await read(LARGEST_COUNTED, '--'))
    .map((file) => ({ ...file, bookkeeping: bookkeeping.includes(file.path) }))
    .sort((a, b) => Number(a.bookkeeping) - Number(b.bookkeeping));
  const listed = all.slice(0, MOST_FILES);

  let room = MOST_LINES;
  const wanted = listed.flatMap(({ path, from, added, removed, omitted }) => {
    if (omitted || added + removed > Math.min(room, MOST_LINES_A_FILE)) return [];
    room -= added + removed;
    return from ? [from, path] : [path];
  });
  const patched = wanted.length > 0 ? await read(LARGEST_SHOWN, '--unified=3', '--', ...wanted) : [];
  const patches = new Map(patched.map(({ path, patch, omitted }) => [path, omitted ? undefined : patch]));

  const files = listed.map((file): FileDiff => {
    const patch = patches.get(file.path);
    const named = { ...file, path: printable(file.path), from: file.from && printable(file.from) };
    if (file.omitted) return named;
    if (patch === undefined || patch.length > MOST_CHARACTERS_A_FILE) return { ...named, omitted: 'size' };
    return { ...named, patch: visible(patch.replace(/\r?\n$/, '')) };
  });
  const sum = (side: 'added' | 'removed') => all.reduce((total, file) => total + file[side], 0);
  return { added: sum('added'), removed: sum('removed'), files, moreFiles: all.length - listed.length };
}

/** A reviewer must see every character of the code, above all one that would hide or reorder others. */
export const visible = (patch: string): string =>
  patch
    .replaceAll('\r\n', '\n')
    .replace(
      /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );

/** What one commit changed. Undefined where it is gone. */
export async function commitDiff(
  git: Git,
  revision: string,
  { source, bookkeeping }: { source: Diff['source']; bookkeeping: readonly string[] },
): Promise<Diff | undefined> {
  const commit = await git.resolve(`${revision}^{commit}`);
  if (!commit) return undefined;
  const elsewhere = git.env.GIT_DIR ? ` --git-dir ${shellQuote(git.env.GIT_DIR)}` : '';
  const command = `git${elsewhere} show ${shellQuote(revision)}`;
  const parent = (await git.resolve(`${commit}^`)) ?? (await emptyTree(git));
  return {
    source,
    commit,
    command,
    ...(await compare(git, [parent, commit], bookkeeping)),
  };
}

/** What is not committed, new files included. An agent may be at work there, so only a copy of the index is touched. */
export async function checkoutDiff(git: Git, bookkeeping: readonly string[]): Promise<Diff> {
  const index = path.resolve(git.dir, await git.text(['rev-parse', '--git-path', 'index']));
  return withScratchDir(async (folder) => {
    const copy = path.join(folder, 'index');
    copyIndex(index, copy);
    const scratch = git.withIndex(copy);
    await scratch.try(['add', '--all', '--intent-to-add', '--ignore-errors']);
    const head = (await git.resolve('HEAD')) ?? (await emptyTree(git));
    const command = `git -C ${shellQuote(git.dir)} diff HEAD`;
    return { source: 'checkout', command, ...(await compare(scratch, [head], bookkeeping)) };
  });
}
