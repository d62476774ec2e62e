const NEWLINE = 0x0a;

const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** Decodes bytes that were cut off at the end, without the half of a character that the cut may have left. */
const decodeStart = (bytes: Buffer): string =>
  new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes, { stream: true });

function decodeEnd(bytes: Buffer): string {
  let start = 0;
  while (start < 3 && isContinuation(bytes[start])) start++;
  return bytes.toString('utf8', start);
}

const bytesOf = (chunk: Buffer | string): Buffer => (typeof chunk === 'string' ? Buffer.from(chunk) : chunk);

export const gapNote = (bytes: number): string => `\n[… ${bytes} bytes left out …]\n`;

/** The first `limit` bytes of a stream. It takes memory only as they come. */
class Head {
  readonly #limit: number;
  #buffer = Buffer.alloc(0);
  #length = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Returns the part that did not fit. */
  push(chunk: Buffer): Buffer {
    const length = Math.min(this.#limit, this.#length + chunk.length);
    if (length > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(Math.min(this.#limit, length * 2));
      this.#buffer.copy(larger, 0, 0, this.#length);
      this.#buffer = larger;
    }
    const taken = chunk.copy(this.#buffer, this.#length, 0, length - this.#length);
    this.#length = length;
    return chunk.subarray(taken);
  }

  bytes(): Buffer {
    return this.#buffer.subarray(0, this.#length);
  }

  clear(): void {
    this.#length = 0;
  }
}

/** The last `limit` bytes of a stream, in a ring. */
export class Tail {
  readonly #limit: number;
  #ring: Buffer | undefined;
  #seen = 0;

  constructor(limit: number) {
    this.#limit = Math.max(1, limit);
  }

  get dropped(): number {
    return Math.max(0, this.#seen - this.#limit);
  }

  push(chunk: Buffer): void {
    if (chunk.length === 0) return;
    this.#ring ??= Buffer.allocUnsafe(this.#limit);
    const kept = chunk.subarray(-this.#limit);
    this.#seen += chunk.length;
    const copied = kept.copy(this.#ring, (this.#seen - kept.length) % this.#limit);
    kept.copy(this.#ring, 0, copied);
  }

  bytes(): Buffer {
    if (!this.#ring) return Buffer.alloc(0);
    if (this.dropped === 0) return this.#ring.subarray(0, this.#seen);
    const oldest = this.#seen % this.#limit;
    return Buffer.concat([this.#ring.subarray(oldest), this.#ring.subarray(0, oldest)]);
  }
}

/** Keeps `maxBytes` of a stream: its start and, above all, its end, where tools put their verdict. */
export class Excerpt {
  readonly #head: Head;
  readonly #tail: Tail;

  constructor(maxBytes: number) {
    const headBytes = Math.floor(maxBytes / 4);
    this.#head = new Head(headBytes);
    this.#tail = new Tail(maxBytes - headBytes);
  }

  push(chunk: Buffer | string): void {
    this.#tail.push(this.#head.push(bytesOf(chunk)));
  }

  text(): string {
    const [head, tail, { dropped }] = [this.#head.bytes(), this.#tail.bytes(), this.#tail];
    if (dropped === 0) return Buffer.concat([head, tail]).toString('utf8');
    return decodeStart(head) + gapNote(dropped) + decodeEnd(tail);
  }
}

export interface LineSplitter {
  push(chunk: Buffer | string): void;
  /** Delivers a last line that has no newline. */
  end(): void;
}

/** Lines come without their `\n` or `\r\n`. Of one longer than `maxBytes` only the start comes, with `cut` set. */
export function lineSplitter(
  onLine: (line: string, cut: boolean) => void,
  { maxBytes }: { maxBytes: number },
): LineSplitter {
  const line = new Head(maxBytes);
  let cut = false;

  function take(bytes: Buffer): void {
    if (line.push(bytes).length > 0) cut = true;
  }

  function deliver(): void {
    const wasCut = cut;
    const text = cut ? decodeStart(line.bytes()) : line.bytes().toString('utf8');
    line.clear();
    cut = false;
    onLine(text.endsWith('\r') ? text.slice(0, -1) : text, wasCut);
  }

  return {
    push(chunk) {
      const bytes = bytesOf(chunk);
      let start = 0;
      for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
        take(bytes.subarray(start, end));
        start = end + 1;
        deliver();
      }
      take(bytes.subarray(start));
    },
    end() {
      if (line.bytes().length > 0) deliver();
    },
  };
}
