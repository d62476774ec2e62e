// The one wording of events, for every front end.
import { type Activity, engineLabel } from './agent.ts';
import { type Amendment, type AnyControl, wishOf } from './control.ts';
import { formatDuration, formatTime } from './duration.ts';
import { redBefore } from './endings.ts';
import type { EventOf, LiveEvent } from './events.ts';
import type { GateResult } from './gate.ts';
import { flagsOf } from './landed-story.ts';
import { type Line, line } from './line.ts';
import { closing, opening, redAtStart } from './narrate-run.ts';
import type { AttemptOutcome, LandOutcome } from './outcome.ts';
import { describeProof, type Proof, shortcomingsOf } from './proof.ts';
import { restoreCommand } from './report.ts';
import { type RunState, storyIn } from './state.ts';
import { clip, listOf, oneLine, plural, printable } from './text.ts';

export type ToolCall = Extract<Activity, { kind: 'tool' }>;

const OUTPUT_LINES = 12;
/** These would push what went wrong out of sight. */
const RUNTIME_FRAME = /^\s+at .*(?:node:|node_modules\/)/;

/**
 * What to say about an event, given the state after it. Many events need no words.
 * A tool's result names only its call's id: pass that `call` to have it named. `createNarrator` keeps track of both.
 */
export function narrate(event: LiveEvent, state: RunState | undefined, call?: ToolCall): Line[] {
  const story = 'story' in event ? event.story : undefined;
  const lines = wordsFor(event, state, call);
  return story === undefined ? lines : lines.map((one) => ({ ...one, story }));
}

function wordsFor(event: LiveEvent, state: RunState | undefined, call: ToolCall | undefined): Line[] {
  switch (event.type) {
    case 'run-started':
      return opening(event);
    case 'run-ended':
      return closing(event, state);
    case 'activity':
      return activity(event.activity, call);
    case 'plan-changed':
      return event.by === 'agent'
        ? [line('info', `The agent changed the plan: it has ${plural(event.stories.length, 'story', 'stories')}`)]
        : [];
    case 'gates-surveyed':
      return state ? redAtStart(event.results, state.settings) : [];
    case 'attempt-started':
      return [line('title', attemptTitle(event, state))];
    case 'story-chosen':
      return [line('info', `The agent chose ${named(event.story, state)}`)];
    case 'step-started':
      if (event.step === 'review') return [line('info', 'A fresh agent reviews the work')];
      return event.step === 'agent' && event.worker ? [line('quiet', `On ${event.worker}`)] : [];
    case 'agent-ended':
      return event.healthy ? [line('quiet', effort(event))] : [];
    case 'guard-acted':
      return [line('warning', `Guard: ${event.text}`), ...when(event.saved, 'quiet', `Saved in ${event.saved}`)];
    case 'gate-started':
      return [line('tool', `${event.gate.name}: ${event.gate.command}`)];
    case 'gate-ended':
      return gateLines(event.result);
    case 'proof-ended':
      return proofLines(event.proof);
    case 'sent-back':
      return [line('info', 'Sent back for tests, at no cost in attempts')];
    case 'review-ended':
      if (event.verdict === 'pass') return [line('good', 'Review passed')];
      return [line('bad', event.verdict === 'none' ? 'The review gave no verdict' : 'Review failed')];
    case 'attempt-ended':
      return attemptEnd(event.outcome, event.at, state);
    case 'queue-check-started': {
      const others = event.behind.length > 0 ? `, with the work of ${listOf(event.behind)}` : '';
      return [line('quiet', `Checking it on the branch's tip${others}`)];
    }
    case 'queue-overtaken':
      return [line('quiet', 'The stories behind it in the queue go first')];
    case 'land-ended':
      return landing(event.outcome, state?.settings.source === 'plan' ? event.story : undefined);
    case 'story-shelved':
      return shelving(event, state);
    case 'fresh-clone-gated':
      if (event.outcome.kind === 'red') return gateLines(event.outcome.result);
      return event.outcome.kind === 'green'
        ? [line('good', 'The gates pass in a fresh clone')]
        : [line('warning', redBefore(event.outcome.gates))];
    case 'control-received':
      return received(event.control);
    case 'amendment-ended':
      return amended(event);
    case 'wait-started': {
      const until = `${formatTime(event.until, event.at)} (${formatDuration(event.until - event.at)})`;
      return [line('warning', `Waiting until ${until}: ${event.reason}`)];
    }
    case 'run-paused':
      return [line('warning', 'Paused. Go on with: ralph continue')];
    case 'notice':
      return [line(event.level, event.text)];
    default:
      return [];
  }
}

const when = (fact: unknown, tone: Line['tone'], text: string): Line[] => (fact ? [line(tone, text)] : []);

function named(id: string, state: RunState | undefined): string {
  const title = clip(oneLine((state && storyIn(state, id)?.title) ?? ''), 200);
  return state?.settings.source === 'task' ? title : `${id} ${title}`.trim();
}

function attemptTitle(event: EventOf<'attempt-started'>, state: RunState | undefined): string {
  if (!state) return event.story;
  const { source, maxIterations, maxAttempts, engines } = state.settings;
  const notes = [
    source !== 'prompt' && event.attempt > 1 && `attempt ${event.attempt} of ${maxAttempts}`,
    engines[0] && event.engine !== engineLabel(engines[0]) && `with ${event.engine}`,
  ].filter(Boolean);
  const iteration = `Iteration ${event.iteration}${maxIterations ? ` of ${maxIterations}` : ''}`;
  const what = source === 'prompt' ? iteration : named(event.story, state);
  return notes.length > 0 ? `${what} (${notes.join(', ')})` : what;
}

function activity(what: Activity, call: ToolCall | undefined): Line[] {
  const describe = ({ name, target }: ToolCall) => oneLine(`${name} ${target}`);
  switch (what.kind) {
    case 'text':
      return [line('speech', what.text)].filter(({ text }) => text !== '');
    case 'tool':
      return [line('tool', describe(what))];
    case 'tool-result':
      if (what.ok) return call ? [line('tool-ok', describe(call))] : [];
      return [line('tool-failed', `${call ? describe(call) : 'A tool call'} (failed)`)];
    case 'retry':
      return [line('warning', what.text)];
    default:
      return [];
  }
}

function effort({ role, ms, usage }: EventOf<'agent-ended'>): string {
  const cost = usage.costUsd === undefined ? '' : `, $${usage.costUsd.toFixed(2)}`;
  return `The ${role === 'review' ? 'reviewer' : 'agent'} took ${formatDuration(ms)}${cost}`;
}

/** A gate's verdict, and the end of a red one's output. */
export function gateLines({ name, command, status, ms, exitCode, output, log, tests, tolerated }: GateResult): Line[] {
  const facts = [tests && plural(tests.passed, 'test'), formatDuration(ms)].filter(Boolean).join(', ');
  if (status === 'pass') return [line('good', `${name} passed (${facts})`)];
  if (status === 'flaky') return [line('warning', `${name} is flaky: it failed, then passed on the same tree`)];
  if (tolerated) return [line('warning', `${name} is still red, which --allow-red lets through`)];

  const exit = exitCode === undefined ? '' : `exit ${exitCode}, `;
  const verdict = status === 'timeout' ? 'timed out (' : `failed (${exit}`;
  const end = printable(output ?? '')
    .split('\n')
    .filter((text) => text.trim() !== '' && !RUNTIME_FRAME.test(text))
    .slice(-OUTPUT_LINES);
  return [
    line('bad', `${name} ${verdict}${formatDuration(ms)}): ${command}`),
    ...end.map((text): Line => ({ tone: 'output', text: clip(text.trimEnd(), 400) })),
    ...when(log && end.length === OUTPUT_LINES, 'quiet', `All of it: ${log}`),
  ];
}

function proofLines(proof: Proof): Line[] {
  if (proof.level === 'exempt') return [];
  const time = `(${formatDuration(proof.ms)})`;
  if (proof.level === 'shown') return [line('good', `Proof: ${describeProof(proof)}`)];
  const missing = shortcomingsOf(proof).slice(0, OUTPUT_LINES);
  return [line('warning', `Proof: ${proof.level} ${time}`), ...missing.map((text) => line('output', text))];
}

function attemptEnd(outcome: AttemptOutcome, now: number, state: RunState | undefined): Line[] {
  switch (outcome.kind) {
    case 'failed': {
      const { cause, reason } = outcome.failure;
      // A prompt is meant to take many iterations.
      const expected = state?.settings.source === 'prompt' && (cause === 'no-claim' || cause === 'gate');
      return [expected ? line('info', `Not finished: ${reason}`) : line('bad', `Not accepted: ${reason}`)];
    }
    case 'blocked':
      return [line('bad', `Blocked: ${outcome.reason}`)];
    case 'deferred': {
      const { message, resetsAt } = outcome.failure;
      const until = resetsAt ? ` until ${formatTime(resetsAt, now)}` : '';
      return [line('warning', `${outcome.engine} cannot serve${until}: ${message}`)];
    }
    default:
      return [];
  }
}

function landing(outcome: LandOutcome, story: string | undefined): Line[] {
  switch (outcome.kind) {
    case 'landed': {
      const commit = outcome.commit?.slice(0, 7);
      if (!outcome.complete) return when(commit, 'good', `Committed ${commit}`);
      const done = story === undefined ? 'Done' : `${story} is done`;
      const flags = flagsOf(outcome.evidence).map((flag) => line('warning', flag));
      return [line('good', commit ? `${done}: committed ${commit}` : done), ...flags];
    }
    case 'returned':
      return [
        line('warning', `Sent ${outcome.claim ? 'to a reviewer' : 'back to a fresh agent'}: ${outcome.failure.reason}`),
      ];
    case 'failed':
      return [line('bad', `Not committed: ${outcome.failure.reason}`)];
    default:
      return [];
  }
}

function shelving(
  { story, cause, reason, outcome: { shelf, brokenGate } }: EventOf<'story-shelved'>,
  state: RunState | undefined,
): Line[] {
  if (cause === 'escalated')
    return [
      line('info', `${reason} takes over, on a clean tree`),
      ...when(shelf, 'quiet', `The earlier try is in ${shelf?.ref}`),
    ];
  const lines = brokenGate
    ? [line('bad', `${brokenGate.name} is red even without this work, so ${story} stays open`)]
    : when(cause === 'attempts', 'bad', `${story} is blocked, with no attempt left: ${reason}`);
  if (!shelf) return lines;
  return [
    ...lines,
    line('warning', `Shelved ${plural(shelf.files.length, 'file')}: ${listOf(shelf.files, 20)}`),
    // A run without commits may be outside git, where it takes another command.
    ...(state?.settings.autoCommit === false
      ? [line('info', '`ralph report` shows how to bring the work back.')]
      : [line('info', 'Bring the work back with:'), line('command', restoreCommand(shelf.ref))]),
  ];
}

function received(control: AnyControl): Line[] {
  switch (control.kind) {
    case 'pause':
      return [line('info', 'Pausing after the current iteration')];
    case 'continue':
      return [line('info', 'Going on')];
    case 'stop':
      return [line('info', control.now ? 'Stopping now' : 'Stopping after the current iteration')];
    case 'say':
      return [line('info', `Your note, for the next agent: ${control.text}`)];
    case 'unsay':
      return [line('info', `Removed your note: ${control.text}`)];
    case 'fix':
      return [line('info', `${control.story} is to be mended: ${control.text}`)];
    case 'reverted':
      return [line('info', `Trying ${control.story} afresh, as you rejected it: ${control.reason}`)];
    case 'skip':
      return [line('info', `Skipping ${control.story}`)];
    case 'retry':
      return [
        line('info', `Trying ${control.story} afresh${control.note ? `: ${control.note}` : ''}`),
        ...when(control.allow?.length, 'info', `It may change ${listOf(control.allow ?? [])}`),
      ];
    default:
      return [];
  }
}

function amended({ amendment, refusal }: EventOf<'amendment-ended'>): Line[] {
  const story = amendment.kind === 'apply' ? 'the edit that was kept aside' : amendment.story;
  const what = typeof story === 'string' ? story : `"${story.title}"`;
  const done: Record<Amendment['kind'], string> = {
    apply: `Applied ${what}`,
    add: `Added ${what}`,
    done: `Marked ${what} done`,
    reopen: `Reopened ${what}`,
    split: `Split ${what}`,
    reject: `Reverted and reopened ${what}`,
  };
  if (refusal) return [line('warning', `Could not ${wishOf(amendment)}: ${refusal}`)];
  return [line('info', `${done[amendment.kind]}, as you asked`)];
}
