export interface PatchLine {
  kind?: 'added' | 'removed' | 'hunk';
  sign: string;
  text: string;
  /** In the new file. */
  number?: number;
}

const KINDS: Record<string, PatchLine['kind']> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

/** Of one file's hunks. */
export function linesOf(patch: string): PatchLine[] {
  let next = 0;
  return patch.split('\n').map((line) => {
    const kind = KINDS[line.charAt(0)];
    if (line.startsWith('@@')) next = Number(/\+(\d+)/.exec(line)?.[1]);
    if (kind === 'hunk') return { kind, sign: '', text: line };
    return { kind, sign: line.charAt(0), text: line.slice(1), number: kind === 'removed' ? undefined : next++ };
  });
}
