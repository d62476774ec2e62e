import fs from 'node:fs';
import { shellQuote } from '../core/text.ts';
import { packageFile } from '../sys/package.ts';
import { which } from '../sys/which.ts';

/** The text of `prompts/<name>.md`. */
export const template = (name: string): string => fs.readFileSync(packageFile('prompts', `${name}.md`), 'utf8');

/** How an agent starts this Ralph. The `ralph` on its PATH may be missing, or another program. */
export function ralphCommand(): string {
  const [own, found] = [packageFile('dist', 'ralph.js'), which('ralph')];
  return found && fs.realpathSync(found) === own ? 'ralph' : `node ${shellQuote(own)}`;
}
