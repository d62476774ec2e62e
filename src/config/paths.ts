// Lists of paths as people type them. An entry that is taken too literally matches nothing, and nobody notices.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ConfigFile } from './schema.ts';

/** Commas, semicolons and line breaks, outside the brackets of a glob. */
const ENTRY = /(?:\\.|\{[^{}\n]*\}|\[[^[\]\n]*\]|[^,;\n])+/g;

const expandHome = (entry: string) => entry.replace(/^~(?=\/)/, () => os.homedir());

function entriesIn(text: string, root: string): string[] {
  const exists = (name: string) => fs.existsSync(path.resolve(root, expandHome(name)));
  if (exists(text.replace(/\/[^/ ,;\n]*\*[^ ,;\n]*$/, ''))) return [text];
  return (text.match(ENTRY) ?? []).flatMap((typed) => {
    const entry = typed
      .trim()
      .replace(/^- +/, '')
      .replace(/^(["'`])([^"'`]*)\1$/, '$2')
      .replace(/\{[^{}]*\}/g, (choices) => choices.replace(/ *, */g, ','));
    const words = entry.split(/\s+/);
    // `.env secrets/**` is two entries, `My Docs/**` is one, and `docs/Old Notes.md` may be either.
    const areSeveral = words.length > 1 && !exists(entry) && words.every((word) => /[./*]/.test(word) || exists(word));
    return areSeveral ? [entry, ...words] : entry || [];
  });
}

/** With forward slashes, and from the project's root. */
function asGlob(entry: string, root: string): string {
  const [, not = '', typed = ''] = /^(!?)(.*)$/s.exec(entry) ?? [];
  const glob = expandHome(typed.replace(/\\+(?![\\[\](){}!,; ])/g, '/')).replace(/\/(\.?\/)+/g, '/');
  return not + (glob.startsWith(`${root}/`) ? `.${glob.slice(root.length)}` : glob);
}

/** `/secrets` is the project's own folder, as in `.gitignore`. `/etc/hosts` is not. */
function isOutside(glob: string, root: string): boolean {
  const top = /^\/[^/]+(?=\/)/.exec(glob)?.[0];
  return top !== undefined && fs.existsSync(top) && !fs.existsSync(root + top);
}

/** Rewrites the lists in `values`. Returns the `never_touch` entries that lie outside the project. */
export function settlePaths(values: ConfigFile, root: string): string[] {
  const split = (list?: string[]) => list?.flatMap((text) => entriesIn(text, root));
  const globs = (list?: string[]) => split(list)?.map((entry) => asGlob(entry, root));
  const { boundaries, sandbox } = values;
  if (boundaries) boundaries.never_touch &&= globs(boundaries.never_touch);
  values.tests &&= globs(values.tests);
  values.copy &&= globs(values.copy);
  if (typeof sandbox === 'object') {
    sandbox.writable &&= split(sandbox.writable);
    sandbox.hidden &&= split(sandbox.hidden);
  }
  return boundaries?.never_touch?.filter((glob) => isOutside(glob, root)) ?? [];
}
