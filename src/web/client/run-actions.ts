// The buttons that are about no one story.
import { isLive } from '../../core/report-words.ts';
import type { Resumable, View } from '../api.ts';
import { type Action, type Choice, linesOf } from './action.ts';

const note: Action = {
  label: 'Note',
  icon: 'note',
  title: 'Leave a note',
  help: 'Every agent that starts from now on reads it.',
  fields: [{ name: 'text', label: 'Note', rows: 4 }],
  choices: [{ label: 'Send', request: ({ text = '' }) => ({ kind: 'say', text }) }],
};

export const removeNote = (text: string): Action => ({
  label: 'Remove',
  icon: 'close',
  title: 'Remove this note',
  quote: text,
  help: 'Agents that start from now on do not get it.',
  choices: [{ label: 'Remove note', request: () => ({ kind: 'unsay', text }) }],
});

export const applyEdit = (edit: string): Action => ({
  label: 'See the edit',
  icon: 'forward',
  primary: true,
  title: 'Apply this edit',
  help: 'Ralph cannot tell your edits from an agent’s. Apply it only if you want these changes to the plan.',
  edit,
  choices: [{ label: 'Apply edit', request: () => ({ kind: 'apply', edit }) }],
});

export const discardEdit = (edit: string, quote: string): Action => ({
  label: 'Discard',
  icon: 'close',
  title: 'Discard this edit',
  quote,
  help: 'The plan stays as it is, and Ralph’s copy of the edit is deleted for good.',
  choices: [{ label: 'Discard edit', danger: true, request: () => ({ kind: 'discard', edit }) }],
});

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

const callOff = (pending: 'pause' | 'stop'): Action => ({
  label: 'Continue',
  icon: 'play',
  title: `Call off the ${pending}`,
  help: `The run is to ${pending} after the current iteration.`,
  choices: [{ label: 'Keep running', request: () => ({ kind: 'continue' }) }],
});

function start(last: Resumable | undefined, hasStories: boolean): Action {
  const help = 'Agents work through the open stories, and go on after you close this page.';
  const button = { label: 'Start', icon: 'play', primary: true, title: 'Start Ralph', help } as const;
  const fresh = (label: string): Choice => ({ label, request: () => ({ kind: 'start' }) });
  const resume = (label: string): Choice => ({ label, request: () => ({ kind: 'start', resume: true }) });
  if (!last)
    return { ...button, help: `${help} The run uses the config, and no flags.`, choices: [fresh('Start a run')] };
  const { source, flags } = last;
  if (source !== 'plan') {
    const what = source === 'task' ? 'task' : 'repeated prompt';
    const choices = [resume(`Resume the ${what}`), ...(hasStories ? [fresh('Start the plan, with no flags')] : [])];
    return { ...button, help: `The last run was of a ${what}, and did not finish.`, flags, choices };
  }
  if (flags.length === 0) return { ...button, choices: [resume('Start a run')] };
  const choices = [resume('Start with these flags'), { ...fresh('Start without them'), danger: true }];
  return { ...button, flags, choices };
}

export function runActions({ status, resumable, amendments }: View): Action[] {
  const run = status?.run;
  if (!run || !isLive(run)) {
    const isLeft = status?.stories.some(({ state }) => state !== 'done' && state !== 'skipped') ?? false;
    // A run that did not end well may have its last gates, or a queued request, still to do.
    const hasWork = isLeft || amendments.length > 0 || (resumable && run?.ending?.reason !== 'done');
    return hasWork ? [start(resumable, isLeft && !!status?.plan), note] : [note];
  }
  if (run.pending) return [callOff(run.pending), note, stop];
  const proceed = (label: string): Action => ({ label, icon: 'play', primary: true, request: { kind: 'continue' } });
  const pause: Action = { label: 'Pause', icon: 'pause', request: { kind: 'pause' } };
  if (run.state === 'paused') return [proceed('Continue'), note, stop];
  // Pause keeps its place, so that a tap on it never lands on "Try now".
  return run.state === 'waiting' ? [pause, proceed('Try now'), note, stop] : [pause, note, stop];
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
