import { addressed } from '../../app/projects.ts';
import { steer } from '../../app/steering/steer.ts';
import type { Control } from '../../core/control.ts';
import { printable } from '../../core/text.ts';
import { type Handler, printJson } from '../context.ts';
import { rejoined } from '../rejoin.ts';

interface Flags {
  prd?: string;
  now?: boolean;
  remove?: boolean;
  description?: string;
  criterion?: string[];
  dependsOn?: string[];
  verify?: string[];
  allow?: string[];
  priority?: number;
}

const sending =
  (request: (args: string[], flags: Flags) => Control): Handler<Flags> =>
  async ({ args, flags, json, project, projectName }) => {
    const { message, warnings } = await steer(await rejoined(project()), request(args, flags), { prd: flags.prd });
    if (json) return printJson({ message, warnings });
    process.stdout.write(printable(`${addressed(message, projectName)}\n`));
    for (const warning of warnings) process.stderr.write(printable(`${warning}\n`));
  };

export const pause = sending(() => ({ kind: 'pause' }));
export const goOn = sending(() => ({ kind: 'continue' }));
export const stop = sending((_, { now }) => ({ kind: 'stop', now }));
export const say = sending((words, { remove }) => ({ kind: remove ? 'unsay' : 'say', text: words.join(' ') }));

export const add = sending((words, { description, criterion, dependsOn, verify, priority }) => ({
  kind: 'add',
  story: { title: words.join(' '), description, criteria: criterion, dependsOn, verify, priority },
}));
export const done = sending(([story = '']) => ({ kind: 'done', story }));
export const apply = sending(([edit = '']) => ({ kind: 'apply', edit }));
export const skip = sending(([story = '']) => ({ kind: 'skip', story }));
export const retry = sending(([story = '', ...words], { allow }) => ({
  kind: 'retry',
  story,
  note: words.join(' ') || undefined,
  allow,
}));
export const fix = sending(([story = '', ...words]) => ({ kind: 'fix', story, text: words.join(' ') }));
export const reject = sending(([story = '', ...words]) => ({ kind: 'reject', story, reason: words.join(' ') }));
