import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Handler } from 'hono';

const TYPES = {
  'index.html': 'text/html; charset=utf-8',
  'page.js': 'text/javascript; charset=utf-8',
  'page.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

/** Serves one file of dist/web. It is read once, so that a rebuild cannot pair a new page with an old server. */
export function asset(name: keyof typeof TYPES): Handler {
  const plain = fs.readFileSync(new URL(`../web/${name}`, import.meta.url));
  const packed = gzipSync(plain);
  return (c) => {
    c.header('Content-Type', TYPES[name]);
    if (!/\bgzip\b/.test(c.req.header('Accept-Encoding') ?? '')) return c.body(new Uint8Array(plain));
    return c.body(new Uint8Array(packed), 200, { 'Content-Encoding': 'gzip' });
  };
}
