import { describe, expect, test } from 'vitest';
import { readEdits } from '../../src/plan/index.ts';
import { SAMPLES } from './samples.js';
import { marked, parse, statesOf, textOf, unmarked } from './support.js';

const NO_EDITS = { marked: [], added: [], notes: {}, damage: [] };
const withMark = (text) => `\ufeff${text}`;
const windows1252 = (text) => Buffer.from(text.replaceAll('–', '\x96'), 'latin1');

const SAVED_AS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a BOM': (text) => Buffer.from(withMark(text)),
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'no final newline': (text) => Buffer.from(text.trimEnd()),
  'UTF-16 LE': (text) => Buffer.from(withMark(text), 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(withMark(text), 'utf16le').swap16(),
  'UTF-16 without a BOM': (text) => Buffer.from(text, 'utf16le'),
  'Windows-1252': (text) => (text.includes('✅') ? Buffer.from(text) : windows1252(text)),
  'UTF-8 with a stray byte': (text) =>
    Buffer.from(Buffer.from(text).toString('latin1').replaceAll('\xe2\x80\x93', '\x96'), 'latin1'),
};

describe.each(Object.entries(SAMPLES))('%s', (_name, { file, reads, marks, text }) => {
  test('reads the same, and is marked byte for byte, however it was saved', async () => {
    const clean = await parse(file, unmarked(text));
    expect(statesOf(clean)).toBe(reads);
    for (const [way, save] of Object.entries(SAVED_AS)) {
      const plan = await parse(file, save(unmarked(text)));
      expect(plan.stories, way).toEqual(clean.stories);
      expect(Buffer.from(plan.mark(marks, 'done').bytes).toString('latin1'), way).toBe(
        save(marked(text)).toString('latin1'),
      );
    }
  });

  test("takes the agent's mark as a claim, and nothing else", async () => {
    const plan = await parse(file, unmarked(text));
    expect(await readEdits(plan, Buffer.from(marked(text)))).toEqual({ ...NO_EDITS, marked: [marks] });
  });

  test('reopens every story', async () => {
    const plan = await parse(file, marked(text));
    const reopened = plan.stories.reduce((edited, { id }) => edited.mark(id, 'open'), plan);
    expect(statesOf(await parse(file, textOf(reopened)))).toBe(reads.replace(/done|skipped/g, 'open'));
  });
});
