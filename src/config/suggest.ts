import { distance } from 'fastest-levenshtein';
import { foldKey } from './fields.ts';

/** Names that people reach for, and the key that they mean. */
const MEANT: Record<string, string> = {
  gates: 'commands',
  maxattempts: 'max_retries',
  nevertouch: 'boundaries.never_touch',
  plan: 'prd',
  tool: 'engine',
  agent: 'engine',
  name: 'project.name',
  ...Object.fromEntries(['lint', 'typecheck', 'test', 'build'].map((gate) => [gate, `commands.${gate}`])),
};

/** The known key that `key` was probably meant to be. */
export function suggestKey(key: string, known: string[]): string | undefined {
  const typed = foldKey(key).slice(0, 40);
  const meant = Object.hasOwn(MEANT, typed) ? MEANT[typed] : undefined;
  if (meant && known.includes(meant.replace(/\..*/, ''))) return meant;
  const [best] = known
    .map((name) => ({ name, edits: distance(typed, foldKey(name)) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, typed.length / 4) ? best.name : undefined;
}
