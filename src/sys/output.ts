const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** Decodes bytes that were cut off at the end, without the half of a character that the cut may have left. */
const decodeStart = (bytes: Buffer): string =>
  new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes, { stream: true });

function decodeEnd(bytes: Buffer): string {
  let start = 0;
  while (start < 3 && isContinuation(bytes[start])) start++;
  return bytes.toString('utf8', start);
}

export const gapNote = (bytes: number): string => `\n[… ${bytes} bytes left out …]\n`;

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
  readonly #headBytes: number;
  readonly #tail: Tail;
  #head = Buffer.alloc(0);

  constructor(maxBytes: number) {
    this.#headBytes = Math.floor(maxBytes / 4);
    this.#tail = new Tail(maxBytes - this.#headBytes);
  }

  push(chunk: Buffer): void {
    const room = this.#headBytes - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail.push(chunk.subarray(room));
  }

  text(): string {
    const [tail, { dropped }] = [this.#tail.bytes(), this.#tail];
    if (dropped === 0) return Buffer.concat([this.#head, tail]).toString('utf8');
    return decodeStart(this.#head) + gapNote(dropped) + decodeEnd(tail);
  }
}
