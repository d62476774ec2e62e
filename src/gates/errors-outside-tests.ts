// What turns a runner red with no failed test in its report. Only its output tells.
import { StringDecoder } from 'node:string_decoder';
import type { TestReport } from '../core/gate.ts';
import { clip, printable } from '../core/text.ts';

const LONGEST_LINE = 1000;
const MOST_ERRORS = 1000;

/** Reads a gate's output as it comes, since any part of it may be cut from what is kept. */
export class ErrorsOutsideTests {
  readonly #decoder = new StringDecoder();
  readonly #found = new Set<string>();
  #rest = '';
  /** The file that Jest is telling of. */
  #file = 'a test file';
  #unhandled = 0;

  push(chunk: Buffer): void {
    const lines = (this.#rest + this.#decoder.write(chunk)).split('\n');
    this.#rest = lines.pop()?.slice(0, LONGEST_LINE) ?? '';
    for (const line of lines) if (/FAIL|failed|[Ee]rror/.test(line)) this.#read(printable(clip(line, LONGEST_LINE)));
  }

  #read(line: string): void {
    this.#file = /^ ?FAIL +(.+?)(?: \([\d.]+ m?s.*\))?$/.exec(line)?.[1] ?? this.#file;
    if (/^ *● Test suite failed to run/.test(line)) this.#add(`${this.#file} > failed to run`);
    const go = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/.exec(line)?.[1];
    if (go) this.#add(`${go} > failed to build`);
    // Vitest's summary, and RSpec's.
    const count = /^ *Errors +(\d+) errors?$/.exec(line) ?? /, (\d+) errors? occurred outside of examples$/.exec(line);
    for (let left = Math.min(Number(count?.[1] ?? 0), MOST_ERRORS); left > 0; left--)
      this.#add(`an error outside any test (#${++this.#unhandled})`);
  }

  #add(name: string): void {
    if (this.#found.size < MOST_ERRORS) this.#found.add(name);
  }

  /** As failed tests, so that a new one is told from those that were there before. */
  asReport = (): TestReport => Object.fromEntries([...this.#found].map((name) => [name, 'failed']));
}
