// The secrets that this process knows of. None is ever forgotten, so a value outlasts the file that held it.
import { type Found, secretsOf } from '../../core/secret-values.ts';

/** The variable's name, by each way in which its value may be written. */
const names = new Map<string, string>();
let pattern: RegExp | undefined;
let findKeys: (text: string, path?: string) => Found[] = () => [];

/** The ignored `.env` files' paths, by their text. */
export const envFiles = new Map<string, string>();

const escaped = (value: string) => JSON.stringify(value).slice(1, -1);

/** Files and output are searched as Latin-1, which keeps every byte, and UTF-16 without its zeros. */
function spellingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  return [
    ...[value, escaped(value), escaped(escaped(value)), value.replaceAll('/', '\\/')],
    ...[bytes.toString('latin1'), Buffer.from(value, 'utf16le').toString('latin1').replaceAll('\0', '')],
    encodeURIComponent(bytes.toString()),
    bytes.toString('base64').replace(/.?=+$/, ''),
    // Output is masked line by line.
    ...(value.includes('\n') ? (value.match(/[\w+/=]{40,}/g) ?? []) : []),
  ];
}

export function addSecret(name: string, value: string): void {
  if (names.has(value)) return;
  for (const spelling of spellingsOf(value)) names.set(spelling, name.replace(/[^\w .-]/g, '_'));
  pattern = undefined;
}

export function addVariables(variables: Record<string, string | undefined>): void {
  for (const [name, value = ''] of Object.entries(variables))
    for (const secret of secretsOf(name, value.trim())) addSecret(name, secret);
}

export async function loadKeyShapes(): Promise<void> {
  ({ findKeys } = await import('./key-shapes.ts'));
}

function findValues(text: string): Found[] {
  if (names.size === 0) return [];
  if (!pattern) {
    const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
    pattern = new RegExp(longestFirst.map((one) => one.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  }
  return Array.from(text.matchAll(pattern), ({ 0: value, index }) => ({
    name: names.get(value) ?? '',
    value,
    start: index,
  }));
}

/** In the order of the text. They may overlap. */
export const findSecrets = (text: string, path?: string): Found[] =>
  [...findValues(text), ...findKeys(text, path)].sort((a, b) => a.start - b.start);

/** What to look for in other files, where a private key may be indented or quoted differently. */
export const linesOf = ({ value }: Found): string[] =>
  (/\s/.test(value) && value.match(/[A-Za-z\d+/]{60,}/g)) || value.split('\n').filter(Boolean);
