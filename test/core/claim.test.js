import { expect, test } from 'vitest';
import { choiceOf, STORY_PROMISES, stanceOf, verdictOf, withoutTags } from '../../src/core/claim.ts';
import { holds, textOf } from './support.js';

const DONE = '<promise>DONE</promise>';
const PROMPT = `Do the story.\nIf every story passes, reply with:\n${DONE}\nOtherwise go on.`;
const stance = (message) => stanceOf(message, PROMPT, STORY_PROMISES);

test.each([
  DONE,
  '<promise>COMPLETE</promise>',
  '<promise>\n  DONE\n</promise>',
  `Added it.\r\n\r\n${DONE}\r\n`,
  `${DONE}\nSome notes follow.`,
  `**${DONE}**`,
  `All tests pass. ${DONE}`,
  `<story>S2</story> ${DONE}`,
  `\`\`\`js\nadd()\n\`\`\`\n${DONE}`,
  `- \`\`\`js\n  add()\n  \`\`\`\n${DONE}`,
  `${PROMPT}\nDid it.\n${DONE}`,
  `<promise>BLOCKED: a key</promise>\nFound the key.\n${DONE}`,
])('%j is a claim', (message) => expect(stance(message)).toEqual({ kind: 'done' }));

test.each([
  'DONE',
  '<promise>NOT DONE</promise>',
  `I cannot say ${DONE}`,
  `Not yet. ${DONE} comes later.`,
  `Then I would print e.g. ${DONE}`,
  `I almost said... ${DONE}`,
  `\`\`\`\n${DONE}\n\`\`\``,
  `~~~~\n~~~\n${DONE}`,
  `> ${DONE}`,
  PROMPT,
  `I was told:\nIf every story passes, reply with:\n${DONE}`,
  'I could say <promise>BLOCKED: no key</promise>, but I go on.',
])('%j is no claim', (message) => expect(stance(message)).toBeUndefined());

test.each([
  [`${DONE}\n<promise>BLOCKED: needs\na key</promise>`, 'needs a key'],
  ['So I stop: <promise>BLOCKED - needs <KEY></promise>', 'needs <KEY>'],
  ['<promise>BLOCKED</promise>', 'no reason given'],
])('%j blocks', (message, reason) => expect(stance(message)).toEqual({ kind: 'blocked', reason }));

test.each([
  ['Fine.\n<verdict>PASS</verdict>', 'pass'],
  ['**Verdict:** <verdict>PASS</verdict>', 'pass'],
  ['I cannot give <verdict>PASS</verdict>', undefined],
  ['<verdict>PASS, mostly</verdict>', undefined],
  ['PASS', undefined],
  ['It is a stub, so <verdict>FAIL: a stub</verdict>', 'fail'],
  ['<verdict>FAIL: a stub</verdict>\n<verdict>PASS</verdict>', 'fail'],
])('the verdict of %j is %s', (message, kind) => expect(verdictOf(message, PROMPT)?.kind).toBe(kind));

test.each([
  ['<story>S2</story> and not S1', 'S1', 'S2'],
  ['<story>s2: Log in</story>', undefined, 'S2'],
  ['<story>S9</story>', undefined, 'S9'],
  ['S2 is left.', 'S1', 'S1'],
  ['I did S2.', undefined, 'S2'],
  ['I did S1 or S2.', undefined, undefined],
  ['I wrote 3 tests.', undefined, undefined],
])('%j with the mark %s chooses %s', (message, marked, choice) =>
  expect(choiceOf(message, PROMPT, ['S1', 'S2', '3'], marked)).toBe(choice),
);

const prose = textOf(DONE, '<promise>', '</promise>', 'BLOCKED: x', '\n', '\r\n', '. ', 'word ', '> ', '*');

test('nothing that is fenced, quoted or echoed is a claim', () => {
  holds(prose, (text) => {
    expect(stance(`\`\`\`\n${text}\n\`\`\``)).toBeUndefined();
    expect(stance(text.replace(/^/gm, '> '))).toBeUndefined();
    expect(stanceOf(text, text, STORY_PROMISES)).toBeUndefined();
  });
});

test('a last line with the tag is a claim, whatever came before', () => {
  holds(prose, (text) => expect(stance(`${text}\nThat is all.\n${DONE}`)).toEqual({ kind: 'done' }));
});

test('a summary loses the tags, and nothing else', () => {
  expect(withoutTags('Added <b>.\n<story>S1</story>\n<promise>BLOCKED: no <KEY></promise>')).toBe('Added <b>.');
});
