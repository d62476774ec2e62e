import fs from 'node:fs';
import { packageFile } from '../sys/package.ts';

const loaded = new Map<string, string>();

/** The text of `prompts/<name>.md`. */
export function template(name: string): string {
  const text = loaded.get(name) ?? fs.readFileSync(packageFile('prompts', `${name}.md`), 'utf8');
  loaded.set(name, text);
  return text;
}
