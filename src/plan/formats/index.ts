import path from 'node:path';
import type { Reader } from '../format.ts';

interface Format {
  extensions: string[];
  /** Recognises the format in a file whose name says nothing, or misleads. */
  looksLike: RegExp;
  load(): Promise<{ read: Reader }>;
}

/** A new format is a file in this folder and a row here. */
const FORMATS: Format[] = [
  { extensions: ['.json', '.jsonc', '.json5'], looksLike: /^\s*(?:\{|\[\s*[{\]])/, load: () => import('./json.ts') },
  {
    extensions: ['.md', '.markdown', '.mdx'],
    looksLike: /^[ \t]*(?:[-*+]|\d+[.)]) +\[[ xX]\] |^#{2,6} +(?:US-|Task )\d|^```json/m,
    load: () => import('./markdown.ts'),
  },
  {
    extensions: ['.yaml', '.yml'],
    looksLike: /^(?:tasks|stories|userStories):[ \t]*$/m,
    load: () => import('./yaml.ts'),
  },
];

/** The formats to try, in order. A `prd.yaml` can be Markdown, but a broken `.json` file is only broken. */
export function formatsFor(file: string, text: string): Format[] {
  const extension = path.extname(file).toLowerCase();
  const named = FORMATS.filter((format) => format.extensions.includes(extension));
  if (extension.startsWith('.json') && named.length > 0) return named;
  const likely = FORMATS.filter((format) => !named.includes(format) && format.looksLike.test(text));
  return named.length > 0 ? [...named, ...likely] : likely;
}
