// Plans as people type, export and annotate them.
import { expect, test } from 'vitest';
import { parsePlan, readEdits } from '../../src/plan/index.ts';
import { lines, marked, parse, parseJson, statesOf, textOf, unmarked } from './support.js';

test.each([
  'Done except tests',
  'Complete: no',
  'Done?',
  '**Done**, but the docs are missing',
  '✅ Done (80%)',
  'Completed 2 of 3',
  'Implemented, not deployed',
  'Done -> reverted',
])('the status %s is open, until it is marked', async (status) => {
  const sample = lines('### One', `**Status:** «${status}|Done»`, '### Two', '**Status:** Done');
  const plan = await parse('plan.md', unmarked(sample));
  expect(statesOf(plan)).toBe('1 open, 2 done');
  expect(textOf(plan.mark('1', 'done'))).toBe(marked(sample));
  expect(statesOf(await parseJson([{ title: 'One', status }]))).toBe('1 open');
});

test.each(['Done (2027-01-02)', 'Done 3/14', 'Complete - 100%', 'Done, 12/12 tests pass', 'Done, no changes'])(
  'the status %s is done',
  async (status) => expect(statesOf(await parse('plan.md', `### Task 1: One\n**Status:** ${status}\n`))).toBe('1 done'),
);

test('a ticked box is open while one under it is, unless that is optional or struck through', async () => {
  const sample = lines('- [x] One', '  - [« |x»] a', '- [x] Two', '  - [ ]* b', '  - [ ] ~~c~~');
  const plan = await parse('plan.md', unmarked(sample));
  expect([statesOf(plan), plan.warnings]).toEqual([
    '1 open, 2 done',
    [expect.stringContaining('an open box under it')],
  ]);
  expect(textOf(plan.mark('1', 'done'))).toBe(marked(sample));
});

test.each([
  '### US 002: Two',
  '###US-002: Two',
  '### US\u2011002: Two',
  '### US–002 Two',
  '### us 002: Two',
  '###\u3000US\\-002: Two',
])('%s is a story like its neighbour', async (heading) => {
  const plan = await parse('plan.md', lines('### US-001: One', '- [x] a', heading, '- [ ] b'));
  expect([statesOf(plan), plan.stories[1].title]).toEqual(['US-001 done, US-002 open', 'Two']);
});

test.each(['##', '####'])('a story under %s, among neighbours under ###, hides none', async (level) => {
  const sample = lines('### US-001: A', '- [« |x»] a', `${level} US-002: B`, '- [ ] b', '### US-003: C', '- [ ] c');
  const plan = await parse('plan.md', unmarked(sample));
  expect(plan.stories.map(({ criteria }) => criteria)).toEqual([['a'], ['b'], ['c']]);
  expect(textOf(plan.mark('US-001', 'done'))).toBe(marked(sample));
});

test('a story in bold among headings is named, unless it has a heading too', async () => {
  const text = lines(
    '### US-001: A',
    '- [ ] a',
    '',
    '**US-002: B**',
    '',
    '### US-002: B',
    '- [ ] b',
    '',
    '**US-003: C**',
    '- [ ] c',
  );
  expect((await parse('plan.md', text)).warnings).toEqual([expect.stringContaining('US-002 has US-003 in bold')]);
});

test('a tick from a phone or a Chinese keyboard is one', async () => {
  expect(statesOf(await parse('plan.md', lines('- [✔\ufe0f] A', '- [√] B', '- [ ] C')))).toBe('1 done, 2 done, 3 open');
});

test('a heading in the series of its neighbours is a story, and another is none', async () => {
  const text = lines('## REQ-1: A', 'Status: done', '## REQ-2: B', 'Status: done', '## Req 3: C', '## HTTP 404: notes');
  expect(statesOf(await parse('plan.md', text))).toBe('REQ-1 done, REQ-2 done, 3 open');
});

test.each([
  '- \\[« |x»\\]',
  '\\- \\[« |x»\\]',
  '[« |x»]',
  '– [« |x»]',
  '—[« |x»]',
  '● [« |x»]',
  '- [«*|x»]',
  '- [«_|x»]',
  '- [«v|x»]',
  '- ［«\u3000|x»］',
  '«☐|☑»',
  '- «☐|☑»',
])('%s starts a task, which can be marked and followed', async (start) => {
  const sample = lines('- [x] One', `${start} Two`);
  const plan = await parse('plan.md', unmarked(sample));
  expect([statesOf(plan), plan.stories[1].title]).toEqual(['1 done, 2 open', 'Two']);
  expect(textOf(plan.mark('2', 'done'))).toBe(marked(sample));
  expect(plan.add({ title: 'Three', criteria: ['c'] }).stories[2]).toMatchObject({ title: 'Three', criteria: ['c'] });
});

test('a legend without bullets holds no tasks', async () => {
  expect(statesOf(await parse('plan.md', lines('[ ] open, [x] closed', '', '[x] = ready', '', '- [ ] One')))).toBe(
    '1 open',
  );
});

test.each([
  ['## Out of scope', 'skipped'],
  ['## 🧊 Deferred (do not pick these)', 'skipped'],
  ['## Phase 4: Optional enhancements', 'skipped'],
  ['## 7. Non-Goals\n### Admin', 'skipped'],
  ['\n**Out of scope for v1:**', 'skipped'],
  ['\nDeferred:\n- [x] Old\n\nNext:', 'open'],
  ['## Nice-to-haves', 'skipped'],
  ['## Optional arguments', 'open'],
  ['## Deferred loading', 'open'],
  ['## Later\n## Backlog', 'open'],
])('a task under %j is %s, and one that is added is open', async (heading, state) => {
  const plan = await parse('plan.md', lines('# Future work', '## Now', '- [ ] One', heading, '- [ ] Two'));
  const { stories } = plan.add({ title: 'Three' });
  expect([stories[0], ...stories.slice(-2)].map((story) => story.state)).toEqual(['open', state, 'open']);
});

test('stories and criteria are ruled out in a PRD too, and the way back is named', async () => {
  const text = lines('### US-1: A', '- [x] a', '#### Out of scope', '- [ ] b', '## Deferred', '### US-2: B', '- [ ] c');
  const plan = await parse('plan.md', text);
  expect(statesOf(plan.add({ title: 'C' }))).toBe('US-1 done, US-2 skipped, US-3 open');
  expect(plan.stories[0].criteria).toEqual(['a']);
  expect(() => plan.mark('US-2', 'open')).toThrow('stands under "Deferred"');
});

test('in JSON, a group or a flag rules a story out', async () => {
  const tasks = [{ title: 'A', passes: false }];
  const phases = [
    { name: 'Core', tasks: [...tasks, { title: 'B', optional: true }] },
    { name: 'Stretch goals', tasks },
  ];
  expect(statesOf(await parseJson({ phases }))).toBe('1 open, 2 skipped, 3 skipped');
  expect(statesOf(await parseJson({ tasks: { high: tasks, outOfScope: tasks } }))).toBe('1 open, 2 skipped');
});

test('no field of a story is lost to its key, and an agent may add its own', async () => {
  const story = { title: 'A', done_criterion: 'It locks', api: { path: '/a' }, updatedAt: 'today', passes: false };
  const plan = await parseJson([story]);
  expect(plan.stories[0]).toMatchObject({ criteria: ['It locks'], extra: 'api: path: /a' });
  const left = [{ ...story, passes: true, learnt: 'much', acceptedBy: 'me', criteriaMet: ['It locks'] }];
  expect(await readEdits(plan, Buffer.from(JSON.stringify(left)))).toMatchObject({ marked: ['1'], damage: [] });
});

const planOf = (latin1) => parsePlan('plan.md', Buffer.from(`# Plan\n- [ ] ${latin1}\n`, 'latin1'));

test.each([
  ['Shift-JIS', '\x83\x8d\x83O\x83C\x83\x93'],
  ['Windows-1251', '\xc2\xf5\xee\xe4'],
  ['GBK', '\xcc\xed\xbc\xd3\xb5\xc7\xc2\xbc'],
  ['Windows-1250', 'u\xbfytkownik ma has\xb3o'],
])('a plan in %s is refused, with the cause', async (_, bytes) => {
  await expect(planOf(bytes)).rejects.toThrow('plan.md:2: the text is not UTF-8');
});

test('a plan in Windows-1252 is read', async () => {
  expect((await planOf('Gr\xf6\xdfe \x93cr\xe9\xe9\x94 \x96 a\xe7\xe3o')).stories[0].title).toBe('Größe “créé” – ação');
});

test('a box that was left open with a reason keeps its task done, with a warning', async () => {
  const plan = await parse('plan.md', lines('- [x] One', '  - [ ] a (deferred to May)'));
  expect([statesOf(plan), plan.warnings]).toEqual(['1 done', [expect.stringContaining('with a reason')]]);
});

test.each(['(« |x»)', '【« |x»】'])('%s is a box like its neighbour', async (box) => {
  const sample = lines('- [x] One', `- ${box} Two`, '- (a) A remark');
  const plan = await parse('plan.md', unmarked(sample));
  expect(statesOf(plan)).toBe('1 done, 2 open');
  expect(textOf(plan.mark('2', 'done'))).toBe(marked(sample));
});
