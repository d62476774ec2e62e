// How large each input may be. docs/limits.md has the same figures.
import { RalphError } from './errors.ts';

const [KB, MB] = [1024, 1024 * 1024];

export const INPUT_LIMITS = {
  config: { bytes: 256 * KB, code: 'config', next: 'Move long instructions to AGENTS.md or PROMPT.md.' },
  plan: { bytes: 20 * MB, code: 'plan', next: 'Split it into several plans.' },
  prd: { bytes: 20 * MB, code: 'plan', next: 'Split it into several documents.' },
  progress: { bytes: 20 * MB, code: 'plan', next: 'Move its older entries to another file. Ralph has not changed it.' },
  prompt: { bytes: MB, code: 'usage', next: 'Move the details to files, and name those in the prompt.' },
  text: { bytes: 100 * KB, code: 'usage', next: 'Put the details in a file, and name that.' },
  projects: { bytes: MB, code: 'config', next: 'Remove lines from it, or delete it.' },
  skill: { bytes: MB, code: 'config', next: 'Shorten it, or delete it.' },
  manifest: { bytes: 5 * MB, code: 'config', next: 'Move the data out of it.' },
  junit: { bytes: 200 * MB, code: 'config', next: "Keep the tests' output out of it." },
} as const;

export type InputKind = keyof typeof INPUT_LIMITS;

/** Parsing takes time in the square of these. */
export const CONFIG_LIMITS = { keys: 2000, aliases: 100 } as const;

/** What a plan may hold. */
export const PLAN_LIMITS = { stories: 20_000, nesting: 100, lines: 500_000, values: 3_000_000 } as const;

export const MOST_REQUEST_BYTES = 256 * KB;

export function limitOf(kind: InputKind): string {
  const { bytes } = INPUT_LIMITS[kind];
  return bytes < MB ? `${bytes / KB} KB` : `${bytes / MB} MB`;
}

export function checkSize(kind: InputKind, name: string, size: number): void {
  const { bytes, code, next } = INPUT_LIMITS[kind];
  if (size > bytes) throw new RalphError(code, `${name} is larger than ${limitOf(kind)}.`, { next });
}

export const checkText = (kind: InputKind, name: string, text = ''): void =>
  checkSize(kind, name, text.length > INPUT_LIMITS[kind].bytes ? text.length : new TextEncoder().encode(text).length);
