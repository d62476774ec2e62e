import fs from 'node:fs';
import path from 'node:path';
import { scratchDir } from '../sys/support.js';

/** A scratch folder that holds `files`. An object stands for its JSON. */
export function folderWith(files = {}) {
  const root = scratchDir();
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), textOf(content));
  }
  return root;
}

export const textOf = (content) => (typeof content === 'object' ? `${JSON.stringify(content, null, 2)}\n` : content);

/** Replaces each `from` with the `to` after it. A `from` that is absent is a mistake in the test. */
export const swap =
  (...pairs) =>
  (text) => {
    let result = text;
    for (let at = 0; at < pairs.length; at += 2) {
      const changed = result.replace(pairs[at], pairs[at + 1]);
      if (changed === result) throw new Error(`Not in the text: ${pairs[at]}`);
      result = changed;
    }
    return result;
  };

export const append = (more) => (text) => `${text}${more}\n`;
export const prepend = (more) => (text) => `${more}\n${text}`;

/** A tree that holds `files` in memory. */
export const treeOf = (files) => ({
  read: (name) => (Object.hasOwn(files, name) ? textOf(files[name]) : undefined),
  list(dir) {
    const prefix = dir === '.' ? '' : `${dir}/`;
    const below = Object.keys(files).filter((name) => name.startsWith(prefix) && files[name] !== undefined);
    return [...new Set(below.map((name) => name.slice(prefix.length).split('/')[0]))];
  },
});
