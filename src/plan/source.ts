import { RalphError } from '../core/errors.ts';
import { PLAN_LIMITS } from '../core/limits.ts';

/** The text of a plan file, and what every format needs to know about places in it. */
export class Source {
  readonly file: string;
  readonly text: string;
  /** The file's own line end. */
  readonly eol: string;
  /** The list to read, where the file holds several. */
  readonly list?: string;
  #lineStarts?: number[];

  constructor(file: string, text: string, list?: string) {
    this.list = list;
    this.file = file;
    this.text = text;
    this.eol = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  }

  /** `prd.json:12` */
  where(offset: number): string {
    this.#lineStarts ??= Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length);
    let [low, high] = [0, this.#lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return `${this.file}:${low + 1}`;
  }

  fault(offset: number | undefined, problem: string, next: string): RalphError {
    return new RalphError('plan', `${offset === undefined ? this.file : this.where(offset)}: ${problem}`, { next });
  }

  /** Both sides of a conflict would read as stories. */
  conflict(offset: number): RalphError {
    return this.fault(offset, 'a merge conflict starts here', 'Resolve it, and remove its markers.');
  }

  checkNesting(depth: number, offset: number): void {
    if (depth <= PLAN_LIMITS.nesting) return;
    throw this.fault(offset, `nested more than ${PLAN_LIMITS.nesting} levels deep`, 'Flatten the plan.');
  }

  checkCount(stories: number): void {
    if (stories <= PLAN_LIMITS.stories) return;
    throw this.fault(undefined, 'more than 20,000 stories', 'Split it into several plans, or archive what is done.');
  }

  checkValues(count: number): void {
    if (count > PLAN_LIMITS.values)
      throw this.fault(undefined, 'too many values', 'Move data out of the plan, or split it.');
  }

  /** What stands before `offset` on its line. */
  before(offset: number): string {
    let start = offset;
    while (start > 0 && !isLineEnd(this.text[start - 1])) start--;
    return this.text.slice(start, offset);
  }

  indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.before(offset))?.[0] ?? '';
  }

  lineEnd(offset: number): number {
    let end = offset;
    while (end < this.text.length && !isLineEnd(this.text[end])) end++;
    return end;
  }
}

const isLineEnd = (character?: string) => character === '\n' || character === '\r';
