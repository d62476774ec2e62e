// A small project for the real CLIs to work on, and a model that does its stories.
import { expect } from 'vitest';

const GATE = '#!/bin/sh\n! grep -rqs broken out\n';

export const idsOf = (count) => Array.from({ length: count }, (_, index) => `US-00${index + 1}`);

export const project = (count, config = {}) => ({
  'prd.json': {
    branchName: 'ralph/notes',
    userStories: idsOf(count).map((id, index) => ({
      id,
      title: `Write note ${index + 1}`,
      acceptanceCriteria: [`out/${id}.txt says "très bien"`],
      priority: index + 1,
      passes: false,
    })),
  },
  'check.sh': GATE,
  '.ralph/config.yaml': { commands: { test: 'sh check.sh' }, ...config },
});

export const WRITE_NOTE = 'mkdir -p out && echo "très bien" > "out/$RALPH_STORY_ID.txt"';
export const WORK = { text: 'I will write the note.', shell: WRITE_NOTE };
export const CLAIM = { text: 'The note is written.\n\n<promise>DONE</promise>' };

/** The run ended well, and left one verified commit for each story, and nothing else. */
export function expectLanded(box, run, { count, engine }) {
  expect(run.code, run.out).toBe(0);
  const trailer = (key) => `%(trailers:key=Ralph-${key},valueonly,separator=%x2C)`;
  const format = `--format=${['Story', 'Gates', 'Engine'].map(trailer).join(' ')}`;
  expect(box.git('log', '--reverse', format, 'main..ralph/notes').split('\n')).toEqual(
    idsOf(count).map((id) => `${id} test=pass ${engine}`),
  );
  for (const id of idsOf(count)) expect(box.git('show', `HEAD:out/${id}.txt`)).toBe('très bien');
  expect(JSON.parse(box.git('show', 'HEAD:prd.json')).userStories.filter(({ passes }) => !passes)).toEqual([]);
  expect(box.git('status', '--porcelain')).toBe('');
}
