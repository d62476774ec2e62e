import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RalphError } from '../../src/core/errors.ts';
import { parsePlan, readEdits, renderPlan } from '../../src/plan/index.ts';
import { lintPlan } from '../../src/plan/lint.ts';
import { SAMPLES } from './samples.js';
import { parse, textOf, unmarked } from './support.js';

const check = (...parts) =>
  fc.assert(fc.asyncProperty(...parts), {
    seed: Number(process.env.SEED ?? 7),
    numRuns: Number(process.env.RUNS ?? 300),
  });

/** Pieces that mean something in one of the formats. */
const SYNTAX = [
  ...['\n', '\n\n', '\n  ', ' ', '\t', '\r\n', '"', "'", '\\', '`', '```', '~~', '**', '# ', '### ', '- ', '> ', '1. '],
  ...['[ ] ', '[x] ', '[P] ', '{', '}', '[', ']', ',', ': ', '---', '<!--', '-->', '&a ', '*a', '|', ' | ', '//'],
  ...['passes: true', '**Status:** done', 'US-001', 'Task 2: ', 'notes: ', 'null', 'é', '😀', '✅', 'word', 'Done'],
];
const piece = fc.constantFrom(...SYNTAX);
const text = fc
  .array(piece, { minLength: 1, maxLength: 6 })
  .map((pieces) => pieces.join('').replaceAll('\r', '').trim())
  .filter(Boolean);
const newStory = fc.record(
  {
    title: text,
    description: text,
    criteria: fc.array(text, { maxLength: 3 }),
    verify: fc.array(fc.constantFrom('npm test', 'test -f "a b"', 'echo `date`', 'Check the thing'), { maxLength: 1 }),
    notes: text,
  },
  { requiredKeys: ['title'] },
);
const samplePlan = fc.constantFrom(...Object.keys(SAMPLES));
const open = (name) => parse(SAMPLES[name].file, unmarked(SAMPLES[name].text));
const pick = (plan, index) => plan.stories[index % plan.stories.length];
const reread = (plan) => parsePlan(plan.file, plan.bytes);
const wording = ({ title, description, criteria = [], verify = [], notes }) => ({
  title,
  description,
  criteria,
  verify,
  notes,
});

test('marking any story changes only that story', () =>
  check(samplePlan, fc.array(newStory, { maxLength: 3 }), fc.nat(), async (name, added, index) => {
    const plan = added.reduce((grown, story) => grown.add(story), await open(name));
    const story = pick(plan, index);
    const state = story.state === 'done' ? 'open' : 'done';
    const marked = await reread(plan.mark(story.id, state));
    expect(marked.stories).toEqual(plan.stories.map((other) => (other === story ? { ...story, state } : other)));
  }));

test('an added story reads back as it was given, and disturbs no other', () =>
  check(samplePlan, newStory, async (name, story) => {
    const plan = await open(name);
    const { stories, bytes } = await reread(plan.add(story));
    expect(wording(stories.at(-1))).toEqual(wording(story));
    expect(stories.slice(0, -1)).toEqual(plan.stories);
    expect(await readEdits(plan, bytes)).toMatchObject({ marked: [], added: [{ title: story.title }], damage: [] });
  }));

test('notes read back as they were given, and replace the ones before', () =>
  check(samplePlan, fc.nat(), text, text, async (name, index, first, notes) => {
    const plan = await open(name);
    const story = pick(plan, index);
    const { stories } = await reread(plan.annotate(story.id, first).annotate(story.id, notes));
    expect(stories).toEqual(plan.stories.map((other) => (other === story ? { ...story, notes } : other)));
  }));

test('the parts of a split story take its place', () =>
  check(samplePlan, fc.nat(), fc.array(newStory, { minLength: 1, maxLength: 3 }), async (name, index, parts) => {
    const plan = await open(name);
    const story = pick(plan, index);
    const { stories } = await reread(plan.split(story.id, parts));
    expect(stories.map(wording)).toEqual(
      plan.stories.flatMap((other) => (other === story ? parts : other)).map(wording),
    );
  }));

test('a rendered plan reads back as its draft', () =>
  check(
    fc.constantFrom('json', 'markdown'),
    text,
    text,
    fc.array(newStory),
    async (format, project, about, stories) => {
      const draft = { project, description: about, branchName: 'ralph/shop', stories };
      const plan = await parse(`plan.${format}`, renderPlan(draft, format));
      expect(plan).toMatchObject({ project, branchName: 'ralph/shop', gates: [], warnings: [] });
      expect(plan.stories.map(wording)).toEqual(stories.map(wording));
    },
  ));

const mutation = fc.record({ at: fc.nat(), drop: fc.nat(12), insert: fc.oneof(piece, fc.constant('')) });
const mutate = (source, { at, drop, insert }) =>
  source.slice(0, at % (source.length + 1)) + insert + source.slice((at % (source.length + 1)) + drop);

/** A refusal is an answer. Anything else that is thrown is a crash. */
async function survive(action) {
  try {
    return await action();
  } catch (error) {
    expect(error).toBeInstanceOf(RalphError);
    expect(error).toMatchObject({ exitCode: 2, next: expect.stringMatching(/\w/) });
    return undefined;
  }
}

test('no damage to a plan crashes a reader or an edit', () =>
  check(samplePlan, fc.array(mutation, { minLength: 1, maxLength: 4 }), fc.nat(), async (name, mutations, index) => {
    const original = await open(name);
    const plan = await survive(() => parse(original.file, mutations.reduce(mutate, textOf(original))));
    if (!plan?.stories.length) return;
    expect(new Set(plan.stories.map(({ id }) => id)).size).toBe(plan.stories.length);
    expect((await readEdits(original, plan.bytes)).damage).not.toContain('left the file unreadable');
    lintPlan(plan);
    const { id } = pick(plan, index);
    const marked = await survive(() => plan.mark(id, 'done'));
    if (marked) expect(pick(await reread(marked), index).state).toBe('done');
    await survive(() =>
      plan
        .annotate(id, 'Careful')
        .add({ title: 'More' })
        .split(id, [{ title: 'Part' }]),
    );
  }));

test('no bytes crash a reader', () =>
  check(
    fc.constantFrom('prd.json', 'plan.md', 'tasks.yaml', 'TODO'),
    fc.oneof(
      fc.uint8Array(),
      fc.json(),
      fc.array(piece, { maxLength: 60, size: 'max' }).map((pieces) => pieces.join('')),
    ),
    async (file, bytes) => void (await survive(() => parse(file, bytes))),
  ));
