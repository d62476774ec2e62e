import type { Overview } from '../app/views/overview.ts';
import { formatDuration } from '../core/duration.ts';
import type { RunOptions } from '../core/settings.ts';
import { clip, oneLine, shellQuote } from '../core/text.ts';
import type { Resumable } from './api.ts';

/** These say what is to be done, and not how. */
const SUBJECTS = ['task', 'loop', 'prompt', 'prd', 'resume'];
const DURATIONS = ['timeout', 'idleTimeout', 'gateTimeout', 'maxTime'];

/** For the user to recognise. Nothing runs them. */
export function flagsOf(options: RunOptions): string[] {
  const given = Object.entries(options).filter(([key, value]) => !SUBJECTS.includes(key) && value !== undefined);
  return given.flatMap(([key, values]) => {
    const name = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return [values].flat().map((value) => {
      if (typeof value === 'boolean') return value ? `--${name}` : `--no-${name}`;
      if (key === 'reserve') return `--${name} ${Math.round(value * 100)}%`;
      const text = DURATIONS.includes(key) ? formatDuration(value) : shellQuote(clip(oneLine(String(value)), 80));
      return `--${name} ${text}`;
    });
  });
}

/** A plan keeps its flags after a run that finished it too: a budget also holds for a story that is reopened. */
export function resumableOf({ last, planFile }: Overview): Resumable | undefined {
  if (!last) return undefined;
  const { source, planFile: lastFile } = last.settings;
  const goesOn = source === 'plan' ? lastFile === planFile : last.ending?.reason !== 'done';
  return goesOn ? { source, flags: flagsOf(last.options) } : undefined;
}
