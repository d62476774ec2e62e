import { expect, test } from 'vitest';
import { questionsIn } from '../../src/plan/open-questions.ts';

const read = (text) => questionsIn('prd.md', text).map(({ question, answer }) => [question, answer]);

test.each([
  ['## 9. Open questions\n1. Which\n   bank?\n2. When?\n## Later\n- Why?', [['Which bank?'], ['When?']]],
  ['## **Open Questions**\r\n\r\nWhich bank?\r\n\r\nWhen?\r\n', [['Which bank?'], ['When?']]],
  ['## Open Questions\n- [x] Which bank?\n- ~~When?~~\n- [ ] Get a key', [['Get a key']]],
  [
    '## Open Questions\n- Which bank? **Answer:** ours\n- When?\n  - Decision: May',
    [
      ['Which bank?', 'ours'],
      ['When?', 'May'],
    ],
  ],
  ['## Open Questions\n- Which bank?\n  - A: ours\n  - B: theirs', [['Which bank? A: ours B: theirs']]],
  ['## Open Questions\n- None.', []],
  ['```\n## Open Questions\n- Which bank?\n```', []],
])('%j', (text, expected) => {
  expect(read(text)).toEqual(expected.map(([question, answer]) => [question, answer]));
  for (const { question, answerWith } of questionsIn('prd.md', text).filter(({ answer }) => !answer)) {
    const edit = answerWith('Is it\nyours?');
    expect(read(text.slice(0, edit.start) + edit.text + text.slice(edit.end))).toContainEqual([
      question,
      'Is it yours?',
    ]);
  }
});
