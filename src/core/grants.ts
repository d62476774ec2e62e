// Text has a source, and only the user's grants anything. This is the one place that asks whose a text is.
import type { Gate } from './gate.ts';
import type { StoryJob } from './job.ts';
import { usersWords } from './messages.ts';
import type { Story } from './plan.ts';

export interface Grants {
  /** What the user wrote about this work. A story's notes are not among it, since agents write them. */
  texts: string[];
  /** Patterns of the gate files that the work may change. */
  allow: string[];
  /** The story's own checks. */
  verify: Gate[];
}

/** A story's `verify` commands as gates, under names that none of the `shared` gates has. */
export function verifyGates(commands: readonly string[], shared: readonly Gate[]): Gate[] {
  const names = Array.from({ length: commands.length + shared.length }, (_, i) => (i ? `verify-${i + 1}` : 'verify'));
  const free = names.filter((name) => !shared.some((gate) => gate.name === name));
  return commands.map((command, i) => ({ name: free[i] ?? '', command, ofStory: true }));
}

/** `prompt` is the prompt file as it was when the run started. */
export function grantsOf(job: StoryJob, story: Story, prompt?: string): Grants {
  const own = job.sources.some(({ id }) => id === story.id) ? undefined : story;
  const steering = story.id === job.story ? job : undefined;
  const texts = [
    ...(own ? [own.title, own.description, ...own.criteria] : []),
    job.settings.source === 'prompt' ? prompt : undefined,
    ...usersWords(steering ?? {}),
  ];
  return {
    texts: texts.filter((text) => text !== undefined),
    allow: [...(own?.allow ?? []), ...(steering?.allow ?? [])],
    verify: verifyGates(own?.verify ?? [], job.gates),
  };
}
