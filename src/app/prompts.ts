import fs from 'node:fs';
import { packageFile } from '../sys/package.ts';

/** The text of `prompts/<name>.md`. */
export const template = (name: string): string => fs.readFileSync(packageFile('prompts', `${name}.md`), 'utf8');
