// What becomes of a story's unfinished work that the last run left in the checkout.
import fs from 'node:fs';
import path from 'node:path';
import { pairStories } from '../../core/identity.ts';
import { storyJob } from '../../core/job.ts';
import type { Shelf } from '../../core/outcome.ts';
import type { Plan } from '../../core/plan.ts';
import { type RunStart, type RunState, type StoryRecord, storyIn } from '../../core/state.ts';
import { holdWork, keptRef } from '../../git/refs.ts';
import { slotDir } from '../run-scope.ts';
import type { InPlaceWorkspace } from './workspace.ts';

export interface Leftover {
  stateDir: string;
  start: RunStart;
  plan?: Plan;
  last?: RunState;
  /** The checkout as the last run had it. */
  open(last: RunState): Promise<InPlaceWorkspace>;
}

/** It changes `start.held` and `start.memory`. Returns the files that it took out, and their shelf if they got one. */
export async function settleLeftover({
  stateDir,
  start,
  plan,
  last,
  open,
}: Leftover): Promise<{ owner: StoryRecord; files: string[]; shelf?: Shelf } | undefined> {
  const checkpoint = path.join(slotDir(stateDir, 'checkout'), 'checkpoint.json');
  if (!fs.existsSync(checkpoint)) return undefined;
  const owner = last?.held === undefined ? undefined : storyIn(last, last.held);
  const successor = last && owner && (plan ? pairStories(last.stories, start.stories).get(owner) : start.stories[0]);
  const story = last?.planKey === start.planKey ? successor : undefined;
  // The work of a story that the user has marked done is theirs, and so is that of a loop.
  if (!last || !owner || (story ? story.state === 'done' : last.settings.source === 'prompt')) {
    fs.rmSync(checkpoint);
    return undefined;
  }
  const goesOn = story?.state === 'open';
  if (goesOn && !start.settings.isolated) {
    start.held = story.id;
    return undefined;
  }

  const workspace = await open(last);
  const { checkout } = workspace;
  const memory = start.memory.plans.find(({ key }) => key === last.planKey)?.stories.find(({ id }) => id === owner.id);
  await checkout.begin(owner.id);
  const { paths: files } = await workspace.snapshot();
  if (goesOn && memory && files.length > 0) {
    memory.work = await checkout.workAsCommit(`Unfinished: ${owner.title}`);
    await holdWork(checkout.git, keptRef('work', last.run, owner.id), memory.work, undefined);
    await workspace.takeOut();
    return { owner, files };
  }
  const shelf = await workspace.shelve({ ...storyJob(last, owner, 0), work: undefined });
  if (shelf && memory) memory.shelf = shelf;
  return shelf && { owner, files, shelf };
}
