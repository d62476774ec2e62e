import { createHash } from 'node:crypto';

/** In hex, cut to `length` characters. */
export const sha256 = (text: string, length?: number): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length);
