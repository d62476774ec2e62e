import fs from 'node:fs';
import { expect, test } from 'vitest';
import { eventsOf, follow, history } from '../../src/app/views/follow.ts';
import { createJournal } from '../../src/store/journal.ts';
import { acquireLock } from '../../src/store/lock.ts';
import { runFiles } from '../../src/store/runs.ts';
import { scratchDir } from '../sys/support.js';
import { attempt, ended, RUN, START, says, started } from './story.js';

function recorder() {
  const stateDir = scratchDir();
  let at = START;
  function record(run, ...events) {
    const journal = createJournal(stateDir, run);
    for (const event of events.flat()) {
      if (event.type === 'activity') journal.logActivity({ ...event, at: at++ });
      else journal.append({ ...event, at: at++ });
    }
    journal.close();
  }
  return { project: { stateDir }, record, files: runFiles(stateDir, RUN) };
}

const nameOf = (event) => event.activity?.text ?? event.type;

async function take(stream, count) {
  const names = [];
  for (let step = await stream.next(); !step.done; step = await stream.next()) {
    if (names.push(nameOf(step.value)) === count) break;
  }
  return names;
}

test('the journal and the activity are merged by time', () => {
  const { project, record } = recorder();
  record(RUN, started(), attempt('US-001'), says('US-001', 'one'), says('US-001', 'two'), ended);
  const names = history(project).map(nameOf);
  expect(names).toEqual(['run-started', 'attempt-started', 'step-started', 'one', 'two', 'run-ended']);
});

test('a follower misses nothing when the activity is rotated, and goes on to the next run', async () => {
  const { project, record, files } = recorder();
  record(RUN, started(), says('US-001', 'one'));
  const stream = follow(project);
  expect(await take(stream, 2)).toEqual(['run-started', 'one']);
  record(RUN, says('US-001', 'two'));
  fs.renameSync(files.activity, files.earlierActivity);
  record(RUN, says('US-001', 'three'));
  record('20300116-220000-0000', started());
  expect(await take(stream, 3)).toEqual(['two', 'three', 'run-started']);
  await stream.return();
});

test('half a line is not read until it is whole', () => {
  const { project, record, files } = recorder();
  record(RUN, started());
  const text = `${JSON.stringify({ ...says('US-001', '支付'), at: START + 5 })}\n`;
  fs.appendFileSync(files.activity, text.slice(0, 30));
  expect(history(project)).toHaveLength(1);
  fs.appendFileSync(files.activity, text.slice(30));
  expect(nameOf(history(project)[1])).toBe('支付');
});

test.each([
  ['ends', [ended], 'run-ended'],
  ['is killed', [], 'notice'],
])('following one run is over when it %s', async (_, last, expected) => {
  const { project, record } = recorder();
  const lock = acquireLock(project.stateDir, { run: RUN });
  record(RUN, started());
  const stream = eventsOf(project, RUN, { follow: true });
  expect(await take(stream, 1)).toEqual(['run-started']);
  record(RUN, says('US-001', 'last words'), last);
  lock.release();
  expect(await take(stream, Infinity)).toEqual(['last words', expected]);
});
