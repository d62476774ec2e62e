// The first and the last words of a run.

import { engineLabel } from './agent.ts';
import { formatDuration, formatTime } from './duration.ts';
import type { EventOf } from './events.ts';
import { type GateResult, isGreen } from './gate.ts';
import { type Line, line } from './line.ts';
import type { Ending } from './outcome.ts';
import type { Settings } from './settings.ts';
import { type RunState, restingState, usesCheckout } from './state.ts';
import { listOf, plural } from './text.ts';
import { formatCost, knownCost } from './views.ts';

export const progressOf = (done: number, total: number): string => `${done}/${total} stories complete`;

export function opening(start: EventOf<'run-started'>): Line[] {
  const { project, branch, settings, stories, gates } = start;
  const [engine, ...fallbacks] = settings.engines.map(engineLabel);
  const ladder = (settings.ladder ?? []).map(engineLabel);
  const why = start.engineReason ?? start.options.engineCommand ?? (start.options.engine && 'from --engine');
  const done = stories.filter(({ state }) => state === 'done').length;
  const limits = [
    settings.maxCostUsd !== undefined && formatCost(settings.maxCostUsd),
    settings.deadline !== undefined && `until ${formatTime(settings.deadline, start.at)}`,
  ].filter(Boolean);
  const commands = gates.map(({ name, command }) => `${name} (${command})`).join(', ');
  const facts = [
    settings.source === 'plan' && `Plan: ${settings.planFile}, ${progressOf(done, stories.length)}`,
    `Branch: ${branch ?? 'none, as nothing is committed'}`,
    `Engine: ${engine}${why ? ` (${why})` : ''}${fallbacks.map((fallback) => `, then ${fallback}`).join('')}`,
    ladder.length > 0 && `After a failed attempt: ${ladder.join(', then ')}`,
    gates.length > 0 && `Gates${settings.detectGates ? ', detected' : ''}: ${commands}`,
    gates.length === 0 && `Gates: none${settings.detectGates ? ' detected' : ''}`,
    settings.slots > 1 && `Agents: up to ${settings.slots} at once`,
    limits.length > 0 && `Budget: ${limits.join(', ')}`,
  ];
  return [line('title', `Ralph on ${project}`), ...facts.flatMap((fact) => (fact ? [line('info', fact)] : []))];
}

const WORKTREE_ADVICE =
  'That was in a fresh worktree. If `ralph check` passes, the worktree lacks something: see `setup` and `copy` in the config.';

/** What a gate that is red before any work means for the run. */
export function redAtStart(results: readonly GateResult[], settings: Settings): Line[] {
  const { source, allowRed, planFile, progressFile } = settings;
  const red = source === 'prompt' ? [] : results.filter((result) => !isGreen(result));
  if (red.length === 0) return [];
  const outlook = allowRed
    ? 'With --allow-red it blocks nothing, and has to pass by the end.'
    : 'No story lands until it passes. If the first one is not meant to mend it, stop and mend it, or add --allow-red.';
  const planPaths = [planFile, progressFile].filter((file) => file && red.some(({ output }) => output?.includes(file)));
  const advice = `It names ${planPaths.join(' and ')}, which agents cannot reformat. Format that yourself, or have the tool ignore it.`;
  return [
    line('warning', `Red before any work: ${listOf(red.map(({ name }) => name))}. ${outlook}`),
    ...(usesCheckout({ settings }) ? [] : [line('info', WORKTREE_ADVICE)]),
    ...(planPaths.length > 0 ? [line('warning', advice)] : []),
  ];
}

export function toneOfEnding({ reason, exitCode }: Ending): 'good' | 'warning' | 'bad' {
  if (exitCode === 0) return 'good';
  return ['engine', 'error', 'red-gate', 'stalled'].includes(reason) ? 'bad' : 'warning';
}

export const costOf = (state: RunState): string =>
  formatCost(knownCost(state), state.usage.unpriced > 0 && state.usage.costUsd > 0);

export function closing(ending: Ending & { at: number }, state: RunState | undefined): Line[] {
  const verdict = line(toneOfEnding(ending), ending.message);
  const next = ending.next ? [line('info', ending.next)] : [];
  if (!state) return [verdict, ...next];

  const { stories, settings, iterations, startedAt } = state;
  const done = stories.filter((story) => story.state === 'done').length;
  const blocked = settings.source === 'plan' ? stories.filter((story) => restingState(story) === 'blocked') : [];
  const effort = `${plural(iterations, 'iteration')} in ${formatDuration(ending.at - startedAt)}, ${costOf(state)}`;
  return [
    ...(settings.source === 'plan' ? [line('title', progressOf(done, stories.length))] : []),
    verdict,
    ...blocked.map(({ id, blocked }) => line('bad', `${id}: ${blocked}`)),
    line('info', effort),
    ...next,
  ];
}
