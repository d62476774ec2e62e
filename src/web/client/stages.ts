import type { Step } from '../../core/state.ts';
import type { Stage } from '../api.ts';

export const STAGE_OF: Record<Step, Stage> = {
  prepare: 'pick',
  agent: 'agent',
  guard: 'guard',
  gates: 'gates',
  proof: 'gates',
  review: 'review',
  queue: 'land',
  land: 'land',
  shelve: 'shelve',
};

export const DOING: Record<Step, string> = {
  prepare: 'getting ready',
  agent: 'agent at work',
  guard: 'checking changes',
  gates: 'running the gates',
  proof: 'testing its tests',
  review: 'in review',
  queue: 'queued to land',
  land: 'landing',
  shelve: 'shelving',
};

export const PURPOSE: Record<Stage, string> = {
  pick: 'Ralph takes the first story whose dependencies are done, and writes its prompt: the criteria, the gates, your notes, and why the last attempt failed.',
  agent: 'A fresh agent works on that one story. It edits files and says when it has finished. That is only a claim.',
  guard:
    'Ralph undoes what the agent may not do, such as marking other stories, editing a gate or touching a protected path.',
  gates:
    'Ralph itself runs lint, types, tests, the build and the story’s own check. Each must pass. A red one is run once more, in case it is flaky.',
  review:
    'Where the evidence is thin, or you asked for it, a second agent reads the story and the diff, and passes or fails the work.',
  land: 'Exactly what was verified becomes one commit, with the story marked done. In a parallel run they land in the order of their queue.',
  retry: 'An attempt failed. Its work stays, and the next agent is told what went wrong.',
  shelve:
    'The story is blocked or out of attempts. Its work is put aside under refs/ralph/, and the stories that do not need it go on.',
};
