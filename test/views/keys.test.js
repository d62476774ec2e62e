import readline from 'node:readline';
import { PassThrough } from 'node:stream';
import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Feed } from '../../src/tui/live/feed.ts';
import { Keys } from '../../src/tui/live/keys.ts';
import { modelOf, started, textOf } from './story.js';

function keyboard(...events) {
  const { state, entries } = modelOf(started(), ...events);
  const done = [];
  const actions = { steer: (control) => done.push(control), leave: () => done.push('leave') };
  const keys = new Keys({ ...actions, interrupt: () => done.push('interrupt') }, new Feed(entries));
  const input = new PassThrough();
  readline.emitKeypressEvents(input);
  input.on('keypress', (_, key) => keys.press(key, state));
  async function type(bytes) {
    input.write(bytes);
    await tick();
    return done;
  }
  return { keys, type, foot: () => textOf(keys.rows(state, 40)) };
}

const pasted = (text) => `\x1b[200~${text}\x1b[201~`;
const note = (text) => ({ kind: 'say', text });

test.each([
  ['pause', 'p', [{ kind: 'pause' }]],
  ['a capital from a phone', 'P', [{ kind: 'pause' }]],
  ['stop', 'sy', [{ kind: 'stop' }]],
  ['stop at once', 'sk', [{ kind: 'stop', now: true }]],
  ['a stop that is not confirmed', 'snss', []],
  ['leave', 'q', ['leave']],
  ['Ctrl+C', '\x03', ['interrupt']],
  ['a note, whose letters are no commands', 'nPlease stop, quickly 支🎉\r', [note('Please stop, quickly 支🎉')]],
  ['a note that is edited', 'nwrong\x15use the old\x17new🎉\x7f\x1b[D one\r', [note('use the new one')]],
  ['an empty note', 'n  \r', []],
  ['a note that is given up', 'nnever mind\x03', []],
  ['lines pasted into a note', `n${pasted('one\rtwo')}!\r`, [note('one two!')]],
  ['text pasted by mistake', pasted('sky pq'), []],
  ['continue, with nothing to continue', 'c', []],
])('%s', async (_, bytes, expected) => expect(await keyboard().type(bytes)).toEqual(expected));

test('a paused run offers to continue', async () => {
  const { type, foot } = keyboard({ type: 'run-paused' });
  expect(foot()).toBe('c continue  s stop  n note  q leave');
  expect(await type('c')).toEqual([{ kind: 'continue' }]);
});

test("the run's question waits for a note that is being typed", async () => {
  const { keys, type, foot } = keyboard();
  await type('nhalf');
  const answer = keys.ask('Which database?');
  expect(await type(' done\r')).toEqual([note('half done')]);
  expect(foot()).toContain('Which database?');
  await type('Postgres\r');
  expect(await answer).toBe('Postgres');
});
