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

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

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
