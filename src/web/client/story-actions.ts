// The buttons of one story. Each request carries the title that the user saw, since a split can move ids.
import type { Identity } from '../../core/identity.ts';
import { listOf } from '../../core/text.ts';
import type { StoryStatus } from '../../core/views.ts';
import type { Need, View } from '../api.ts';
import { type Action, type Choice, linesOf } from './action.ts';
import { applyEdit, discardEdit } from './run-actions.ts';

type Block = Extract<Need, { allowable: string[] }>;

const about = ({ id, title }: Identity) => ({ story: id, title });

function retry(story: Identity, { kind, reason, allowable }: Block): Action {
  const again = (label: string, allow?: string[]): Choice => ({
    label,
    danger: allow !== undefined,
    request: ({ note }) => ({ kind: 'retry', ...about(story), note, allow }),
  });
  const isQuestion = kind === 'question';
  const label = isQuestion ? 'Answer' : 'Retry';
  const allowing =
    allowable.length > 0 ? [again(`Allow ${listOf(allowable, allowable.length)}, and retry`, allowable)] : [];
  const risk = allowing.length > 0 ? ' If you allow a file, this story may then put anything in it.' : '';
  return {
    label,
    icon: isQuestion ? 'note' : 'retry',
    primary: true,
    title: `${label} ${story.id}`,
    quote: reason,
    help: `The next agent gets your words, and the story gets all its attempts again.${risk}`,
    fields: [{ name: 'note', label: isQuestion ? 'Your answer' : 'Your advice', rows: 3, optional: true }],
    choices: [again(isQuestion ? 'Send answer' : 'Retry story'), ...allowing],
  };
}

const advise = (story: Identity): Action => ({
  label: 'Advise',
  icon: 'note',
  title: `Advise ${story.id}`,
  quote: story.title,
  help: 'An agent gets your words before this story lands.',
  fields: [{ name: 'note', label: 'Your advice', rows: 3 }],
  choices: [{ label: 'Send advice', request: ({ note }) => ({ kind: 'retry', ...about(story), note }) }],
});

const fix = (story: Identity): Action => ({
  label: 'Fix',
  icon: 'fix',
  title: `Fix ${story.id}`,
  quote: story.title,
  help: 'Its work stays. The next agent gets your request, and mends it in a new commit.',
  fields: [{ name: 'text', label: 'What should change', rows: 3 }],
  choices: [{ label: 'Ask for the fix', request: ({ text = '' }) => ({ kind: 'fix', ...about(story), text }) }],
});

const reject = (story: Identity): Action => ({
  label: 'Reject',
  icon: 'close',
  title: `Reject ${story.id}`,
  quote: story.title,
  help: 'Its commits are reverted, and the story opens again. The next agent is told why.',
  fields: [{ name: 'reason', label: 'What is wrong with it', rows: 3 }],
  choices: [
    {
      label: 'Reject story',
      danger: true,
      request: ({ reason = '' }) => ({ kind: 'reject', ...about(story), reason }),
    },
  ],
});

const reopen = (story: Identity): Action => ({
  label: 'Reopen',
  icon: 'retry',
  title: `Reopen ${story.id}`,
  quote: story.title,
  help: 'An agent will work on it. Nothing is reverted.',
  choices: [{ label: 'Reopen story', request: () => ({ kind: 'reopen', ...about(story) }) }],
});

const skip = (story: Identity): Action => ({
  label: 'Skip',
  icon: 'skip',
  title: `Skip ${story.id}`,
  quote: story.title,
  help: 'Ralph leaves it alone until you reopen it. Any work on it is shelved.',
  choices: [{ label: 'Skip story', request: () => ({ kind: 'skip', ...about(story) }) }],
});

const done = (story: Identity): Action => ({
  label: 'Done',
  icon: 'check',
  title: `Mark ${story.id} done`,
  quote: story.title,
  help: 'No gate checks it, and the report lists it as having no evidence.',
  choices: [{ label: 'Mark done', request: () => ({ kind: 'done', ...about(story) }) }],
});

/** Any request about a story clears its failed one, and this one changes nothing else. */
const keep = (story: Identity): Action => ({
  label: 'Keep',
  icon: 'check',
  title: `Keep ${story.id} as it is`,
  quote: story.title,
  help: 'It stays done, and leaves “Needs you”.',
  choices: [{ label: 'Keep story', request: () => ({ kind: 'done', ...about(story) }) }],
});

const split = (story: Identity): Action => ({
  label: 'Split',
  icon: 'split',
  title: `Split ${story.id}`,
  quote: story.title,
  help: 'The parts take its place in the plan.',
  fields: [{ name: 'parts', label: 'Titles of the parts, one a line', rows: 4 }],
  choices: [
    {
      label: 'Split story',
      request: ({ parts }) => ({ kind: 'split', ...about(story), parts: linesOf(parts).map((title) => ({ title })) }),
    },
  ],
});

export const isAbout = (need: Need, { id }: Identity): boolean => 'story' in need && need.story?.id === id;

/** What to do about work that has landed. */
export const reviewActions = (story: StoryStatus): Action[] =>
  story.commit ? [fix(story), reject(story)] : [fix(story)];

export function storyActions(story: StoryStatus, { needs, status }: View): Action[] {
  const block = needs.find((need): need is Block => 'allowable' in need && isAbout(need, story));
  const words = block ? retry(story, block) : advise(story);
  // A task or a repeated prompt has no plan to change.
  if (!status?.plan) return story.state === 'done' ? [] : [words];
  if (story.state === 'done') return [...reviewActions(story), reopen(story)];
  if (story.state === 'skipped') return [reopen(story), done(story)];
  return story.state === 'running' ? [words, skip(story)] : [words, skip(story), split(story), done(story)];
}

export function needActions(need: Need, view: View): Action[] {
  if (need.kind === 'kept') return need.edit ? [applyEdit(need.edit), discardEdit(need.edit, need.reason)] : [];
  const story = view.status?.stories.find((one) => isAbout(need, one));
  if ('allowable' in need) return [retry(need.story, need), ...(story && view.status?.plan ? [skip(story)] : [])];
  if (!story) return [];
  const [first, ...rest] =
    story.state === 'done' ? [...reviewActions(story), keep(story)] : storyActions(story, view).slice(0, 3);
  return first ? [{ ...first, primary: true }, ...rest] : [];
}
