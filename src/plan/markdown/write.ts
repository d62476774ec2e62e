// Writes stories as Markdown. Text that would read back as structure is quoted.

import type { NewStory } from '../../core/plan.ts';
import { capital } from '../../core/text.ts';
import { isCommand } from '../commands.ts';
import { fold, KEYS } from '../words.ts';
import { FIELD_NAMES } from './body.ts';
import { parseField, writeReferences } from './fields.ts';
import { parseLabel } from './label.ts';

/** How a file writes its fields. */
export interface FieldStyle {
  /** `- ` or nothing. */
  bullet: string;
  /** `['**', ':**']` */
  shape: [string, string];
  capitals: boolean;
  /** The file's own spellings. */
  keys: string[];
}

export const PLAIN: FieldStyle = { bullet: '- ', shape: ['', ':'], capitals: false, keys: [] };

const RESERVED = [...FIELD_NAMES, ...KEYS.flag, ...KEYS.branch, 'status', 'project'];
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u2028\u2029]|\p{Cs}/u;
const readsAsField = (text: string) => RESERVED.includes(parseField(text)?.name ?? '');
const isPlain = (text: string) => /^(?:\p{L}|`[^`]|\d+ )/u.test(text) && !UNPRINTABLE.test(text) && !readsAsField(text);

export function writeValue(text: string): string {
  // After a separator, bold text would start another field.
  if (/[|·•] \*\*/.test(text)) return JSON.stringify(text).replaceAll('*', '\\u002a');
  return isPlain(text) && !text.includes('\n') && text === text.trim() ? text : JSON.stringify(text);
}

export function writeField(style: FieldStyle, [names, fallback]: [readonly string[], string], value: string): string {
  const spelt = style.capitals ? capital(fallback) : fallback;
  const key = style.keys.find((own) => names.includes(fold(own))) ?? spelt;
  return `${style.bullet}${style.shape[0]}${key}${style.shape[1]} ${value}`.trimEnd();
}

/** As it is where that is safe, else as a block quote, inside which nothing is structure. */
export function writeProse(text: string | undefined, style: FieldStyle): string[] {
  const prose = text?.trim().replaceAll('\r\n', '\n');
  if (!prose) return [];
  if (UNPRINTABLE.test(prose)) return [writeField(style, [[], 'description'], JSON.stringify(prose))];
  const rows = prose.split('\n');
  const isSafe = (row: string) => row === '' || isPlain(row.replace(/^(?: *[-*] )?/, ''));
  const safe = /^[\p{Lu}\p{Lo}-]/u.test(prose) && !prose.includes('\n\n\n') && rows.every(isSafe);
  return safe ? rows : rows.map((row) => (row === '' ? '>' : `> ${row}`));
}

/** Every field but the description, the criteria and the done marker. */
export function writeFields(story: NewStory, label: string, style: FieldStyle): string[] {
  const { id, priority, dependsOn = [], verify = [], allow = [], notes } = story;
  const fitsBackticks = verify.every((command) => isCommand(command) && /^[^`\p{Cc}]+$/u.test(command));
  const rows: [readonly string[], string, string | false | undefined][] = [
    [[], 'id', id !== parseLabel(label).id && JSON.stringify(id)],
    [KEYS.priority, 'priority', priority?.toString()],
    [KEYS.dependsOn, 'depends on', dependsOn.length > 0 && writeReferences(dependsOn)],
    ...verify.map((command): (typeof rows)[number] => [[], 'verify', fitsBackticks && `\`${command}\``]),
    [[], 'verify commands', !fitsBackticks && JSON.stringify(verify)],
    [KEYS.allow, 'allow', allow.length > 0 && JSON.stringify(allow)],
    [KEYS.engine, 'engine', story.engine ?? false],
    [KEYS.model, 'model', story.model ?? false],
    [KEYS.notes, 'notes', notes && writeValue(notes)],
  ];
  return rows.flatMap(([names, key, value]) => (value ? writeField(style, [names, key], value) : []));
}

/** A story under a heading. Without a `marker` line, its criteria are the boxes that say when it is done. */
export function writeSection(
  story: NewStory,
  { level, label, marker, style }: { level: number; label: string; marker?: string; style: FieldStyle },
): string[] {
  const criteria = (story.criteria ?? []).map((text) => `${marker ? '- ' : '- [ ] '}${writeValue(text)}`);
  const fields = [...(marker ? [marker] : []), ...writeFields(story, label, style)];
  const paragraphs = [
    [`${'#'.repeat(level)} ${label}`],
    writeProse(story.description, style),
    criteria.length > 0 ? ['**Acceptance Criteria:**', ...criteria] : [],
  ];
  // Fields go before the criteria, so that the two lists do not run together.
  return paragraphs.toSpliced(2, 0, fields).flatMap((rows, at) => (at > 0 && rows.length > 0 ? ['', ...rows] : rows));
}
