import fs from 'node:fs';
import type { Handler } from 'hono';

const TYPES = {
  'index.html': 'text/html; charset=utf-8',
  'page.js': 'text/javascript; charset=utf-8',
  'page.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

/** Serves one file of dist/web. It is read once, so that a rebuild cannot pair a new page with an old server. */
export function asset(name: keyof typeof TYPES): Handler {
  const text = fs.readFileSync(new URL(`../web/${name}`, import.meta.url), 'utf8');
  return (c) => c.body(text, 200, { 'Content-Type': TYPES[name] });
}
