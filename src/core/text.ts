// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what is being removed
const ESCAPE_SEQUENCES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[@-~]/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: end

/** Text that cannot move the cursor, retitle a window or reorder a line. Newlines and tabs stay. */
export const printable = (text: string): string => text.replace(ESCAPE_SEQUENCES, '').replace(CONTROLS, '');

/** JSON escapes only the first 32 control characters by itself. */
export const printableJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    CONTROLS,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, ' ').trim();

/** At most `max` characters, with an ellipsis where it was cut. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  return `${text.slice(0, Math.max(0, max - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Keeps the start and, above all, the end: that is where tools put their verdict. */
export function clipMiddle(text: string, max: number): string {
  if (text.length <= max) return text;
  const gap = '\n[…]\n';
  const head = Math.floor((max - gap.length) / 4);
  return text.slice(0, head) + gap + text.slice(text.length - (max - gap.length - head));
}

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** "a, b, c and 4 more" */
export function listOf(items: readonly string[], max = 8, separator = ', '): string {
  const rest = items.length - max;
  return rest > 0 ? `${items.slice(0, max).join(separator)} and ${rest} more` : items.join(separator);
}

/** A name fit for a branch, a ref or a file. */
export function slug(text: string, max = 40): string {
  const words = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
  return words.replace(/^-/, '').slice(0, max).replace(/-$/, '');
}

/** One word for a POSIX shell. */
export const shellQuote = (word: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
