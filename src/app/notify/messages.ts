import type { NotifyOn } from '../../core/config.ts';
import { formatDuration, formatTime, MINUTE } from '../../core/duration.ts';
import type { EventOf, RunEvent } from '../../core/events.ts';
import type { Ending } from '../../core/outcome.ts';
import { type RunState, storyIn } from '../../core/state.ts';
import { clip, oneLine, shellQuote } from '../../core/text.ts';
import { formatCost, knownCost } from '../../core/views.ts';

/** An outage that passes sooner is not worth waking anyone for. */
const LONG_OUTAGE = 10 * MINUTE;

export interface Notification {
  event: NotifyOn;
  project: string;
  run: string;
  story?: string;
  /** Present where the run is over. */
  exitCode?: number;
  title: string;
  /** What happened. */
  message: string;
  /** The one line that answers it. */
  next: string;
}

type News = Pick<Notification, 'event' | 'story' | 'exitCode' | 'message'> & {
  headline: string;
  /** Ralph's own words, unlike `message`, which may quote an agent. */
  advice: string;
};

const ENDINGS: Record<Ending['reason'], [NotifyOn, headline: string]> = {
  done: ['finish', 'finished'],
  blocked: ['finish', 'finished with work blocked'],
  cap: ['finish', 'stopped at its cap'],
  budget: ['finish', 'stopped at its budget'],
  deadline: ['finish', 'stopped at its deadline'],
  stopped: ['finish', 'stopped'],
  stalled: ['failure', 'stalled'],
  'red-gate': ['failure', 'a gate is red'],
  engine: ['failure', 'the engine is unusable'],
  interrupted: ['failure', 'interrupted'],
  error: ['failure', 'failed'],
};

function ended({ reason, exitCode, message, next, at }: EventOf<'run-ended'>, state: RunState): News | undefined {
  // Whoever pressed Ctrl+C knows.
  if (reason === 'interrupted' && exitCode === 130) return undefined;
  const hasPlan = state.settings.source === 'plan';
  const [event, headline] = reason === 'blocked' && !hasPlan ? (['block', 'blocked'] as const) : ENDINGS[reason];
  const done = state.stories.filter((story) => story.state === 'done').length;
  const cost = knownCost(state);
  const figures = [
    hasPlan && `${done} of ${state.stories.length} done`,
    formatDuration(at - state.startedAt),
    cost && formatCost(cost, state.usage.unpriced > 0),
  ];
  return {
    event,
    headline,
    exitCode,
    message: `${clip(oneLine(message), 500)} (${figures.filter(Boolean).join(', ')})`,
    advice: next ?? 'See what happened with: ralph report',
  };
}

/** Without a plan, a block ends the run, and the ending tells it. */
function blocked(story: string, reason: string, state: RunState): News | undefined {
  if (state.settings.source !== 'plan') return undefined;
  return {
    event: 'block',
    story,
    headline: `${story} is blocked`,
    message: `${clip(oneLine(storyIn(state, story)?.title ?? story), 100)}: ${reason}`,
    advice: `Answer with: ralph story retry ${shellQuote(story)} "ANSWER"`,
  };
}

function waiting({ until, reason, at }: EventOf<'wait-started'>, state: RunState): News | undefined {
  const outage = state.engines.find((health) => health.until === until && health.failure?.kind !== 'limit');
  if (outage && until - (outage.since ?? at) < LONG_OUTAGE) return undefined;
  return {
    event: 'limit',
    headline: outage ? 'waiting out an outage' : 'waiting for a usage limit',
    message: `Next try at ${formatTime(until, at)}: ${reason}`,
    advice: 'It goes on by itself. To try now: ralph continue',
  };
}

/** Returns a function that says what, if anything, to tell the user about each event of one run. */
export function createComposer(address: (advice: string, state: RunState) => string) {
  // A wait lasts, through any number of probes, until an engine has answered.
  let toldOfWait = false;

  function newsOf(event: RunEvent, state: RunState): News | undefined {
    switch (event.type) {
      case 'run-ended':
        return ended(event, state);
      case 'attempt-ended':
        return event.outcome.kind === 'blocked' ? blocked(event.story, event.outcome.reason, state) : undefined;
      case 'story-shelved':
        return event.cause === 'attempts' && !event.outcome.brokenGate
          ? blocked(event.story, event.reason, state)
          : undefined;
      case 'wait-started': {
        const news = toldOfWait || event.isForUser ? undefined : waiting(event, state);
        toldOfWait ||= news !== undefined;
        return news;
      }
      case 'agent-ended': {
        // Another slot may finish its call after the limit has been hit.
        const stillHeld = state.engines.some(({ engine, until = 0 }) => engine === event.engine && until > event.at);
        if (event.healthy && !stillHeld) toldOfWait = false;
        return undefined;
      }
      default:
        return undefined;
    }
  }

  return (event: RunEvent, state: RunState): Notification | undefined => {
    const news = newsOf(event, state);
    if (!news) return undefined;
    const { headline, message, advice, ...facts } = news;
    const project = clip(oneLine(state.project), 60);
    // These sizes keep the whole within ntfy's 4,096 bytes and Discord's 2,000 characters.
    return {
      ...facts,
      project,
      run: state.run,
      title: clip(oneLine(`${project}: ${headline}`), 150),
      message: clip(oneLine(message), 600),
      next: clip(oneLine(address(advice, state)), 400),
    };
  };
}
