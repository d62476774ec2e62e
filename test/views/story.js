// Events for the views to show, written as a run would have.
import { NO_MEMORY } from '../../src/core/memory.ts';
import { Feed } from '../../src/tui/live/feed.ts';
import { frame } from '../../src/tui/live/frame.ts';
import { Model } from '../../src/tui/live/model.ts';
import { render } from '../../src/tui/rows.ts';

export const START = new Date(2030, 0, 15, 22, 0).getTime();
export const RUN = '20300115-220000-0000';
export const TEST_GATE = { name: 'test', command: 'npm test' };

/** Would clear the screen, retitle the window, go back over a line and turn it round. */
export const HOSTILE = 'a\x1b[2Jb\x1b]0;title\x07c\rd\x08e\x9bf\u202eg';
export const CONTROL = /[^\P{Cc}\n]|[\u202a-\u202e]/u;

export const idOf = (number) => `US-${String(number).padStart(3, '0')}`;

export function started({ titles = ['Sign up', 'Log in', 'Log out'], settings, ...rest } = {}) {
  return {
    type: 'run-started',
    version: 1,
    run: RUN,
    project: 'shop',
    branch: 'ralph/accounts',
    planKey: 'prd.json',
    options: {},
    settings: {
      source: 'plan',
      planFile: 'prd.json',
      engines: [{ name: 'claude' }],
      maxAttempts: 3,
      slots: 1,
      ...settings,
    },
    gates: [{ name: 'lint', command: 'npm run lint' }, TEST_GATE],
    stories: titles.map((title, index) => ({ id: idOf(index + 1), title, dependsOn: [], state: 'open' })),
    memory: NO_MEMORY,
    ...rest,
  };
}

export const attempt = (story, { worker, ...rest } = {}) => [
  { type: 'attempt-started', story, slot: 0, iteration: 1, attempt: 1, engine: 'claude', ...rest },
  { type: 'step-started', story, step: 'agent', worker },
];

const activity = (story, what) => ({ type: 'activity', story, role: 'implement', activity: what });
export const says = (story, text) => activity(story, { kind: 'text', text });
export const calls = (story, id, target) => activity(story, { kind: 'tool', id, name: 'Bash', target });
export const returns = (story, id, ok) => activity(story, { kind: 'tool-result', id, ok });

export const gate = (story, result) => [
  { type: 'gate-started', story, gate: TEST_GATE },
  { type: 'gate-ended', story, result: { ...TEST_GATE, status: 'pass', ms: 1200, ...result } },
];

export function lands(story, evidence) {
  const gates = [{ ...TEST_GATE, status: 'pass', ms: 1200 }];
  const whole = {
    gates,
    findings: [],
    dirty: false,
    files: 2,
    engine: 'claude',
    ...evidence,
  };
  const commit = `c0ffee${story.at(-1)}`.padEnd(40, '0');
  return { type: 'land-ended', story, outcome: { kind: 'landed', commit, complete: true, evidence: whole } };
}

export const blocks = (story, reason) => [
  { type: 'attempt-ended', story, outcome: { kind: 'blocked', reason } },
  {
    type: 'story-shelved',
    story,
    cause: 'blocked',
    reason,
    outcome: { shelf: { ref: `refs/ralph/shelves/${RUN}/${story}`, files: ['pay.js'] } },
  },
];

export const ended = { type: 'run-ended', reason: 'done', exitCode: 0, message: 'Every story is done.' };

/** One second apart. */
export const timed = (...events) => events.flat().map((event, index) => ({ at: START + index * 1000, ...event }));

export function modelOf(...events) {
  const model = new Model();
  for (const event of timed(...events)) model.take(event);
  return model;
}

export const textOf = (rows) => rows.map((row) => render(row, false)).join('\n');

export function screenOf(model, width, height, { feed = new Feed(model.entries), now = model.heardAt } = {}) {
  return textOf(frame({ model, feed, foot: [], now }, { width, height }));
}
