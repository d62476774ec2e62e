// The user's ignored files, such as `.env`, exist nowhere else. Deleted ones come back, and overwritten ones are kept.
import fs from 'node:fs';
import path from 'node:path';
import { isLogOrCache, isObjectFile } from '../../core/generated.ts';
import { listOf } from '../../core/text.ts';
import { birthOf, foldersOf, statIn } from '../../git/disk.ts';
import type { Git } from '../../git/git.ts';
import type { GuardNote } from '../../loop/ports.ts';
import { backupsDir, FileBackups, type Manifest } from '../../store/file-backups.ts';
import { keepAside } from '../../store/kept.ts';
import { makePrivateDir, PRIVATE_FILE, readBytes, readJson, writeAtomic } from '../../sys/files.ts';
import { CLOCK_LAG_MS } from '../checkout.ts';
import { roomIn, unsavedFiles } from './unsaved-files.ts';

/** Of a file whose first version is safe, or that is a log or the like, a larger version is not kept. */
const MOST_BYTES_OF_LESSER = 10 * 1024 * 1024;
/** ELF and Mach-O. */
const PROGRAM_STARTS = ['7f454c46', 'cffaedfe'];
/** One of these makes its folder a database or a repository, which deletes files as it works. */
const STORE_MARKS = /(?:^|\/)(?:PG_VERSION|ibdata1|WiredTiger|LOCK|\.git\/description)$/;
/** Beside a database that has moved on, an old journal would damage it. */
const JOURNAL = /-(?:wal|shm|journal)$|\.wal$/;

interface Stored {
  /** By path from the top of the repository. */
  copies: Manifest;
  /** Those that a gate, or an agent of the open story, has made. */
  made: string[];
  since: number;
}

export interface Keeping {
  /** A place in the run's folder, for a version that matters less. */
  placeFor(file: string): string;
  shown(file: string): string;
}

export class IgnoredFileBackup {
  readonly #git: Git;
  readonly #stateDir: string;
  readonly #backups: FileBackups;
  readonly #file: string;
  readonly #gateRuns: [from: number, to: number][] = [];
  /** Files of which this run has kept a version for good. */
  readonly #kept = new Set<string>();
  #room?: number;

  /** The copies go in `dir`. */
  constructor(git: Git, stateDir: string, dir = backupsDir(stateDir)) {
    this.#git = git;
    this.#stateDir = stateDir;
    this.#backups = new FileBackups(path.join(dir, 'ignored'));
    this.#file = path.join(dir, 'ignored.json');
  }

  #at = (file: string) => path.resolve(this.#git.dir, file);
  #stat = (file: string) => statIn('', this.#at(file));

  #bornAt(file: string): number {
    const stat = this.#stat(file);
    return stat ? birthOf(stat) : Infinity;
  }

  #store(stored: Stored): void {
    writeAtomic(this.#file, JSON.stringify(stored), { mode: PRIVATE_FILE });
  }

  /** Copies what has changed since the last time. `began` is when the story's first agent started. */
  async copy(began: number, isGuarded: (absolute: string) => boolean): Promise<void> {
    this.#room ??= roomIn(makePrivateDir(path.dirname(this.#file)));
    const { covered } = await unsavedFiles(this.#git, this.#room);
    const manifest = this.#backups.capture(
      covered.map(this.#at).filter((file) => !isGuarded(file)),
      this.#room,
    );
    const copies = Object.entries(manifest).map(([file, copy]) => [path.relative(this.#git.dir, file), copy] as const);
    const isMade = (file: string) => {
      const born = this.#bornAt(file);
      return born > began || this.#gateRuns.some(([from, to]) => born >= from - CLOCK_LAG_MS && born <= to);
    };
    this.#store({ copies: Object.fromEntries(copies), made: covered.filter(isMade), since: Date.now() });
    this.#backups.keepOnly(manifest);
  }

  noteGates(since: number): void {
    this.#gateRuns.push([since, Date.now()]);
  }

  /** From here on, what happens to the files is the user's doing. */
  forget(): void {
    fs.rmSync(this.#file, { force: true });
  }

  /** After an agent or gates, and after a kill. It is safe to repeat. */
  settle(keeping: Keeping): GuardNote[] {
    const stored = readJson<Stored>(this.#file);
    if (!stored) return [];
    const manifest = Object.fromEntries(Object.entries(stored.copies).map(([file, copy]) => [this.#at(file), copy]));
    const files = Object.keys(stored.copies).filter((file) => this.#backups.has(manifest, this.#at(file)));
    const changed = files.filter((file) => this.#backups.hasChanged(manifest, this.#at(file)));
    if (changed.length === 0) return [];
    const { back, kept, lesser } = this.#sort(stored, files, changed);
    const write = (file: string, to?: string) => this.#backups.restore(manifest, this.#at(file), to);

    const notes: GuardNote[] = [];
    for (const file of back) write(file);
    if (back.length > 0) notes.push({ text: `put back your ignored files: ${listOf(back)}` });
    if (kept.length > 0) {
      // A link may lead out of the repository. Its target is then kept under its whole path.
      const inFolder = (file: string) => (file.startsWith('../') ? this.#at(file).slice(1) : file);
      const text = `Overwritten while an agent worked, and not in git: ${listOf(kept)}. Your version is kept.`;
      const folder = keepAside(this.#stateDir, { text, files: kept.map(inFolder) });
      for (const file of kept) write(file, path.join(folder, inFolder(file)));
      notes.push({ text: `kept your version of ${listOf(kept)}, which was overwritten`, saved: keeping.shown(folder) });
    }
    const worthKeeping = lesser.filter((file) => (stored.copies[file]?.size ?? 0) <= MOST_BYTES_OF_LESSER);
    const folder = worthKeeping.length > 0 ? keeping.placeFor('ignored') : '';
    for (const file of worthKeeping) write(file, path.join(folder, path.resolve('/', file)));
    const worthTelling = worthKeeping.filter((file) => !this.#isPassing(file));
    if (worthTelling.length > 0)
      notes.push({ text: `kept the earlier version of ${listOf(worthTelling)}`, saved: keeping.shown(folder) });

    for (const file of kept) this.#kept.add(file);
    for (const file of [...kept, ...lesser]) delete stored.copies[file];
    this.#store(stored);
    return notes;
  }

  /** A log or the like, or what has been compiled anew: an object file, or a program without an extension. */
  #isPassing(file: string): boolean {
    if (isLogOrCache(file) || isObjectFile(file)) return true;
    const stat = this.#stat(file);
    const mayBeProgram =
      stat?.isFile() && stat.mode & 0o100 && !path.extname(file) && stat.size <= MOST_BYTES_OF_LESSER;
    return Boolean(mayBeProgram) && PROGRAM_STARTS.includes(readBytes(this.#at(file))?.toString('hex', 0, 4) ?? '');
  }

  /** Which files come back, which are kept until the user decides, and which only as long as the run's logs. */
  #sort({ made, since }: Stored, files: readonly string[], changed: readonly string[]) {
    const isGone = (file: string) =>
      !this.#stat(file) && foldersOf(file).every((folder) => this.#stat(folder)?.isFile() !== true);
    const hasSurvived = (file: string) => this.#bornAt(file) <= since;
    const marks = files.filter((file) => STORE_MARKS.test(file) && !isGone(file));
    const markOver = (file: string) => marks.find((mark) => file.startsWith(mark.replace(/[^/]+$/, '') || '/'));
    // As after `git clean -x`. Otherwise, what a build or the story has made is theirs to remove.
    const [allWent, own] = [files.length > 1 && !files.some(hasSurvived), new Set(made)];

    const sorted = { back: [] as string[], kept: [] as string[], lesser: [] as string[] };
    for (const file of changed) {
      const [mark, isPassing] = [markOver(file), own.has(file) || this.#isPassing(file)];
      const isOfLiveDatabase = JOURNAL.test(file) && !isGone(file.replace(JOURNAL, ''));
      const mayReturn = !mark && !isOfLiveDatabase && !/\.(?:pid|sw[a-p])$/.test(file) && (allWent || !own.has(file));
      if (isGone(file) && mayReturn) sorted.back.push(file);
      else if (isPassing || this.#kept.has(file) || (mark && hasSurvived(mark))) sorted.lesser.push(file);
      else sorted.kept.push(file);
    }
    return sorted;
  }
}
