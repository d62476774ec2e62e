// Which engine and model work on a story: its own or the run's first, then one step up after each failed attempt.
import { type EngineChoice, engineLabel, parseEngineChoice } from './agent.ts';
import type { Outline } from './plan.ts';
import type { Settings } from './settings.ts';
import type { RunState, StoryRecord } from './state.ts';

/** Undefined for a story that names neither a model nor an engine that Ralph knows. */
export function ownChoice(
  { engines: [first], engineNames = [] }: Settings,
  { engine, model }: Pick<Outline, 'engine' | 'model'>,
): EngineChoice | undefined {
  const named = engine === undefined ? first : parseEngineChoice(engine);
  if (!named || !engineNames.includes(named.name) || (engine ?? model) === undefined) return undefined;
  // The run's model belongs to the run's engine.
  return { name: named.name, model: model ?? named.model ?? (named.name === first?.name ? first.model : undefined) };
}

/** For the attempt after so many `failures`. Only the user's text chooses what the user pays for. */
function stepOf(settings: Settings, story: StoryRecord, failures = story.attempts): EngineChoice | undefined {
  const { source, engines, ladder = [], lastAttemptEngine, maxAttempts } = settings;
  const first = (story.source ? undefined : ownChoice(settings, story)) ?? engines[0];
  if (source === 'prompt' || failures === 0 || !first) return first;
  if (lastAttemptEngine && failures + 1 >= maxAttempts) return lastAttemptEngine;
  // One that starts half-way up never goes down.
  const above = ladder.slice(ladder.findLastIndex((step) => engineLabel(step) === engineLabel(first)) + 1);
  return above.slice(0, failures).at(-1) ?? first;
}

/** The step that the story's latest failure has moved it to. */
export function stepReached(settings: Settings, story: StoryRecord): string | undefined {
  const [was, is] = [story.attempts - 1, story.attempts].map((failures) => stepOf(settings, story, failures));
  const hasMoved = was && is && story.attempts < settings.maxAttempts && engineLabel(was) !== engineLabel(is);
  return hasMoved ? engineLabel(is) : undefined;
}

/** In order of preference. At a limit, a step gives way to the fallbacks, and not to the model that has just failed. */
export function implementersOf({ settings, engines }: RunState, story: StoryRecord): EngineChoice[] {
  const step = stepOf(settings, story);
  const isUsable = step && !engines.some(({ engine, unusable }) => unusable && engine === engineLabel(step));
  return isUsable ? [step, ...settings.engines.slice(1)] : settings.engines;
}
