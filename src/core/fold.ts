import { readdressAll } from './control.ts';
import type { EventOf, RunEvent } from './events.ts';
import { changePlan, endAmendment, noteRefusal, takeControl } from './fold-controls.ts';
import { endAttempt, endBaseline, endCall, endLanding, endShelving, sendBack, startAttempt } from './fold-effects.ts';
import { endCheck, endGates, joinQueue, setAside, startCheck } from './fold-queue.ts';
import { newIds } from './identity.ts';
import { recall } from './memory.ts';
import { activeIn, activeStartedAs, countOpen, type RunState } from './state.ts';

/** The state after `event`. For speed it changes `state` in place; only `run-started` makes a new one. */
export function fold(state: RunState | undefined, event: RunEvent): RunState | undefined {
  if (event.type === 'run-started') return initialState(event);
  if (state) apply(state, event);
  return state;
}

export function initialState(start: EventOf<'run-started'>): RunState {
  const { run, project, branch, planKey, options, settings, held, at } = start;
  const memory: typeof start.memory = JSON.parse(JSON.stringify(start.memory));
  const plan = memory.plans.find(({ key }) => key === planKey);
  const stories = recall(start.stories, plan?.stories ?? []).map((story) => ({
    ...story,
    // Each run tries blocked stories afresh.
    blocked: undefined,
    source: options.isOutside && settings.source === 'task' ? ('outside' as const) : story.source,
    // A claim is about work, and counts only while that is at hand.
    claim: story.id === held || story.work ? story.claim : undefined,
  }));
  // A gate that has passed for this plan stays protected, unless the user now expects it to be red.
  const goesOn = plan !== undefined && plan === memory.plans[0] && settings.source === 'plan' && !settings.allowRed;
  return {
    run,
    project,
    branch,
    planKey,
    options,
    settings,
    startedAt: at,
    updatedAt: at,
    stories,
    active: [],
    held,
    gates: [...start.gates],
    hasBaseline: false,
    // With half-done work in the tree, the gates cannot be asked what they made of it before.
    green: held || goesOn ? memory.green : [],
    baselines: held ? memory.baselines : {},
    lastGated: memory.lastGated,
    unconfirmedSince: plan?.unconfirmedSince,
    skippedGates: plan?.skippedGates,
    iterations: 0,
    allowance: countOpen(stories) * settings.maxAttempts,
    sequence: 0,
    usage: { costUsd: 0, inputTokens: 0, outputTokens: 0, calls: 0, unpriced: 0 },
    engines: memory.engines,
    exhausted: 0,
    notes: plan?.notes ?? [],
    amendments: plan ? readdressAll(plan.amendments, newIds(plan.stories, stories)) : [],
    otherPlans: memory.plans.filter((other) => other !== plan),
  };
}

export function apply(state: RunState, given: RunEvent): void {
  state.updatedAt = given.at;
  const active = activeStartedAs(state, 'story' in given ? given.story : undefined);
  const event = active?.startedAs && 'story' in given ? { ...given, story: active.story } : given;

  switch (event.type) {
    case 'gates-surveyed':
      endBaseline(state, event);
      break;
    case 'attempt-started':
      startAttempt(state, event);
      break;
    case 'story-chosen':
      Object.assign(activeStartedAs(state, event.insteadOf) ?? {}, { story: event.story, startedAs: undefined });
      if (state.held) state.held = event.story;
      break;
    case 'step-started':
      if (active) Object.assign(active, { step: event.step, worker: active.worker ?? event.worker });
      break;
    case 'proof-started':
      if (active) Object.assign(active, { step: 'proof', claim: event.claim });
      break;
    case 'sent-back':
      sendBack(state, event);
      setAside(active);
      break;
    case 'gate-started':
    case 'gate-ended':
      if (active) active.gate = event.type === 'gate-started' ? event.gate.name : undefined;
      break;
    case 'agent-ended':
      endCall(state, event);
      break;
    case 'attempt-ended':
      endAttempt(state, event);
      break;
    case 'queue-joined':
      if (active) joinQueue(state, active, event);
      break;
    case 'queue-check-started':
      if (active) startCheck(state, active);
      break;
    case 'queue-gates-ended':
      if (active) endGates(active, event);
      break;
    case 'queue-check-ended':
      endCheck(state, event.story, event.outcome, event.at);
      break;
    case 'queue-overtaken':
      // No effect reports this, so its id is the one of now.
      if (given.type === event.type) setAside(activeIn(state, given.story));
      break;
    case 'land-ended':
      endLanding(state, event);
      break;
    case 'story-shelved':
      endShelving(state, event);
      break;
    case 'fresh-clone-gated':
      state.freshClone = event.outcome;
      if (event.outcome.kind !== 'red') state.unconfirmedSince = undefined;
      break;
    case 'plan-changed':
      changePlan(state, event);
      break;
    case 'control-received':
      takeControl(state, event.control);
      break;
    case 'commits-reverted':
      if (state.amendments[0]?.kind === 'reject')
        state.amendments[0] = { ...state.amendments[0], reverted: event.commits };
      break;
    case 'notice':
      if (event.isRefusal) noteRefusal(state, event.text);
      break;
    case 'amendment-ended':
      endAmendment(state, event);
      break;
    case 'wait-started':
      state.wait = { until: event.until, reason: event.reason };
      break;
    case 'run-paused':
      Object.assign(state, { pause: 'paused', wait: undefined });
      break;
    case 'run-ended': {
      const { reason, exitCode, message, next } = event;
      Object.assign(state, { ending: { reason, exitCode, message, next }, active: [], wait: undefined });
      break;
    }
  }
}
