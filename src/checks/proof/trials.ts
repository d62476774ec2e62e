// Runs the evidence on a copy of the work, with some files changed for that one run.
import fs from 'node:fs';
import path from 'node:path';
import type { WorkCopy } from '../../core/check.ts';
import { type Gate, type GateResult, isGreen } from '../../core/gate.ts';
import { namesIn, readBytes } from '../../sys/files.ts';
import { encodeExact } from '../../sys/text.ts';
import { goSupportFor, probeCall, supportFor } from './probes.ts';
import { environmentFor, type Project, type Selection } from './runners.ts';
import { applySplices, type Parsed, type Splice } from './syntax.ts';

/** Collects what one run changes. A probe is known by the thing that it watches. */
export class Edits {
  readonly #dir: string;
  readonly #splices = new Map<Parsed, Splice[]>();
  readonly #texts = new Map<string, string | undefined>();
  readonly #watched: object[] = [];

  constructor(dir: string) {
    this.#dir = dir;
  }

  add(source: Parsed, splices: readonly Splice[] = []): void {
    const all = this.#splices.get(source) ?? [];
    this.#splices.set(source, all);
    all.push(...splices);
  }

  /** `place` gets the probe's call, and the file that it makes. */
  watch(thing: object, source: Parsed, place: (call: string, file: string) => Splice[]): void {
    const id = this.#watched.push(thing) - 1;
    this.add(source, place(probeCall(source, this.#dir, id), `${this.#dir}/${id}`));
  }

  /** Undefined removes the file. It overrules any splices. */
  set(file: string, text: string | undefined): void {
    this.#texts.set(file, text);
  }

  /** Each edited file also watches for its own loading. */
  files(): Map<string, string | undefined> {
    const files = new Map<string, string | undefined>();
    for (const [source, splices] of this.#splices) {
      const onLoad = probeCall(source, this.#dir, this.#watched.push(source) - 1);
      files.set(source.path, applySplices(source.text, [...splices, ...supportFor(source, onLoad)]));
      const extra = goSupportFor(source);
      if (extra) files.set(extra.path, extra.text);
    }
    return new Map([...files, ...this.#texts]);
  }

  ran = (): Set<object | undefined> => new Set(namesIn(this.#dir).map((id) => this.#watched[Number(id)]));
}

export interface Trial {
  /** The first command that failed. */
  red?: GateResult;
  /** What the probes have seen run. */
  ran: Set<object | undefined>;
  ms: number;
}

export interface Setting {
  commands: readonly Gate[];
  selection?: Selection;
  timeoutMs?: number;
}

export class Trials {
  readonly #copy: WorkCopy;
  readonly #project: Project;

  constructor(copy: WorkCopy, paths: readonly string[], changed: readonly string[]) {
    this.#copy = copy;
    // Linters and test runners pass that folder over, and a sandbox lets gates write there.
    this.#project = { root: copy.root, dir: path.join(copy.root, 'node_modules/.ralph-proof'), paths, changed };
  }

  async run({ commands, selection, timeoutMs }: Setting, change: (edits: Edits) => void): Promise<Trial> {
    const { root, dir } = this.#project;
    fs.mkdirSync(dir, { recursive: true });
    // The new name also makes the code new to every cache of builds and of results.
    const edits = new Edits(fs.mkdtempSync(path.join(dir, 'ran-')));
    change(edits);
    const env = environmentFor(
      this.#project,
      commands.map(({ command }) => command),
      selection,
    );
    const files = [...edits.files()].map(([name, text]) => ({ file: path.join(root, name), text }));
    const before = files.map(({ file }) => ({
      file,
      bytes: readBytes(file),
      mode: fs.statSync(file, { throwIfNoEntry: false })?.mode,
    }));
    const began = Date.now();
    try {
      for (const [index, { file, text }] of files.entries())
        write(file, text === undefined ? undefined : encodeExact(text), before[index]?.mode);
      for (const command of commands) {
        const result = await this.#copy.run(command, { env, timeoutMs });
        if (!isGreen(result)) return { red: result, ran: edits.ran(), ms: Date.now() - began };
      }
      return { ran: edits.ran(), ms: Date.now() - began };
    } finally {
      for (const { file, bytes, mode } of before) write(file, bytes, mode);
    }
  }
}

/** A link is replaced and not followed, as it may lead out of the copy. */
function write(file: string, bytes: Uint8Array | undefined, mode: number | undefined): void {
  fs.rmSync(file, { force: true });
  if (!bytes) return;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, bytes, { mode });
}
