// What compressed files hold. A tar needs no unpacking: its files are in it as they are.
import { execFile } from 'node:child_process';
import { errnoOf } from '../core/errors.ts';

export const MOST_UNPACKED = 200 * 1024 * 1024;
const MOST_LAYERS = 4;
const ZIP = 'PK\x03\x04';
const [STORED, DEFLATED] = [0, 8];
/** By a file's first bytes. A machine that made such a file has the program. */
const PROGRAMS = Object.entries({ gzip: '\x1f\x8b', bzip2: 'BZh', xz: '\xfd7zXZ', zstd: '\x28\xb5\x2f\xfd' });

/** Each as Latin-1. Undefined where they are larger than the room. */
type Contents = string[] | undefined;

/** A damaged file gives what can be read of it. */
const decompress = (program: string, packed: string, room: number) =>
  new Promise<Contents>((resolve) => {
    const child = execFile(program, ['-dc'], { encoding: 'latin1', maxBuffer: room }, (error, stdout) =>
      resolve(errnoOf(error) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER' ? undefined : [stdout]),
    );
    child.stdin?.on('error', () => {}).end(packed, 'latin1');
  });

async function unzip(packed: string, room: number): Promise<Contents> {
  const { unzipSync } = await import('fflate');
  let size = 0;
  try {
    const files = unzipSync(Buffer.from(packed, 'latin1'), {
      filter({ originalSize, compression }) {
        size += originalSize;
        return size <= room && [STORED, DEFLATED].includes(compression);
      },
    });
    return size > room ? undefined : Object.values(files).map((bytes) => Buffer.from(bytes).toString('latin1'));
  } catch {
    // It is damaged or encrypted.
    return [];
  }
}

async function contentsOf(file: string, room: number): Promise<Contents> {
  if (file.startsWith(ZIP)) return unzip(file, room);
  const [program] = PROGRAMS.find(([, start]) => file.startsWith(start)) ?? [];
  return program ? decompress(program, file, room) : [];
}

/** All that `file` holds, also within what it holds. Undefined where that is over `MOST_UNPACKED`. */
export async function unpack(file: string): Promise<Contents> {
  const layers = [[file]];
  let room = MOST_UNPACKED;
  while (layers.length <= MOST_LAYERS) {
    const inner: string[] = [];
    for (const packed of layers.at(-1) ?? []) {
      const contents = await contentsOf(packed, room);
      if (!contents) return undefined;
      for (const one of contents) {
        room -= one.length;
        inner.push(one);
      }
    }
    layers.push(inner);
  }
  return layers.slice(1).flat();
}
