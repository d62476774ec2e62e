// What each button asks of the user, and then of the server.

import { isLive } from '../../core/report-words.ts';
import type { StoryStatus } from '../../core/views.ts';
import type { Request, View } from '../api.ts';
import type { IconName } from './icons.tsx';

type Values = Record<string, string | undefined>;

export interface Form {
  title: string;
  help: string;
  fields?: { name: string; label: string; rows?: number; optional?: boolean }[];
  /** The first is the usual one. */
  choices: { label: string; danger?: boolean; request(values: Values): Request }[];
}

export type Action = { label: string; icon: IconName; primary?: boolean } & ({ request: Request } | Form);

const linesOf = (text = '') => text.split('\n').filter((line) => line.trim() !== '');

const note: Action = {
  label: 'Note',
  icon: 'note',
  title: 'Leave a note',
  help: 'Every agent that starts from now on reads it.',
  fields: [{ name: 'text', label: 'Note', rows: 4 }],
  choices: [{ label: 'Send', request: ({ text = '' }) => ({ kind: 'say', text }) }],
};

const stop: Action = {
  label: 'Stop',
  icon: 'stop',
  title: 'Stop the run',
  help: 'Either way the work so far is kept, and the next run carries on from it.',
  choices: [
    { label: 'After this iteration', request: () => ({ kind: 'stop' }) },
    { label: 'Stop now', danger: true, request: () => ({ kind: 'stop', now: true }) },
  ],
};

function start(resumable: boolean): Action {
  const fresh = { label: 'Start a run', request: (): Request => ({ kind: 'start' }) };
  const resume = { label: 'Resume the last run', request: (): Request => ({ kind: 'start', resume: true }) };
  const help = 'Agents work through the open stories, and go on after you close this page.';
  const button = { label: 'Start', icon: 'play', primary: true, title: 'Start Ralph' } as const;
  if (!resumable) return { ...button, help, choices: [fresh] };
  const difference = 'Resuming keeps the last run’s flags; a new run uses the config alone.';
  return { ...button, help: `${help} ${difference}`, choices: [resume, fresh] };
}

export function runActions({ status, resumable }: View): Action[] {
  const run = status?.run;
  if (!run || !isLive(run)) {
    const hasWork = status?.stories.some(({ state }) => state !== 'done' && state !== 'skipped');
    return hasWork || resumable ? [start(resumable), note] : [note];
  }
  const proceed = (label: string): Action => ({ label, icon: 'play', primary: true, request: { kind: 'continue' } });
  const pause: Action = { label: 'Pause', icon: 'pause', request: { kind: 'pause' } };
  if (run.state === 'paused' || run.pending) return [proceed('Continue'), note, stop];
  return run.state === 'waiting' ? [proceed('Try now'), pause, note, stop] : [pause, note, stop];
}

export const addStory: Action = {
  label: 'Add',
  icon: 'plus',
  title: 'Add a story',
  help: 'It goes at the end of the plan.',
  fields: [
    { name: 'title', label: 'Title' },
    { name: 'description', label: 'Description', rows: 2, optional: true },
    { name: 'criteria', label: 'Acceptance criteria, one a line', rows: 3, optional: true },
  ],
  choices: [
    {
      label: 'Add story',
      request: ({ title = '', description, criteria }) => ({
        kind: 'add',
        story: { title, description, criteria: linesOf(criteria) },
      }),
    },
  ],
};

export function storyActions({ id: story, state }: StoryStatus): Action[] {
  const retry: Action = {
    label: 'Retry',
    icon: 'retry',
    primary: true,
    title: `Retry ${story}`,
    help: 'It gets all its attempts again.',
    fields: [{ name: 'note', label: 'Your answer or advice', rows: 3, optional: true }],
    choices: [{ label: 'Retry story', request: ({ note }) => ({ kind: 'retry', story, note }) }],
  };
  const reject: Action = {
    label: 'Reject',
    icon: 'close',
    title: `Reject ${story}`,
    help: 'Its commit is reverted, and the story opens again. The next agent is told why.',
    fields: [{ name: 'reason', label: 'What is wrong with it', rows: 3 }],
    choices: [
      { label: 'Reject story', danger: true, request: ({ reason = '' }) => ({ kind: 'reject', story, reason }) },
    ],
  };
  const skip: Action = {
    label: 'Skip',
    icon: 'skip',
    title: `Skip ${story}`,
    help: 'Ralph leaves it alone until you retry it. Any work on it is shelved.',
    choices: [{ label: 'Skip story', request: () => ({ kind: 'skip', story }) }],
  };
  const done: Action = {
    label: 'Done',
    icon: 'check',
    title: `Mark ${story} done`,
    help: 'No gate checks it, and the report lists it as unverified.',
    choices: [{ label: 'Mark done', request: () => ({ kind: 'done', story }) }],
  };
  const split: Action = {
    label: 'Split',
    icon: 'split',
    title: `Split ${story}`,
    help: 'The parts take its place in the plan.',
    fields: [{ name: 'parts', label: 'Titles of the parts, one a line', rows: 4 }],
    choices: [
      {
        label: 'Split story',
        request: ({ parts }) => ({ kind: 'split', story, parts: linesOf(parts).map((title) => ({ title })) }),
      },
    ],
  };
  return {
    open: [skip, split, done],
    running: [skip],
    blocked: [retry, skip, split, done],
    skipped: [retry],
    done: [reject],
  }[state];
}
