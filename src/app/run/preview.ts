import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { decide } from '../../core/decide.ts';
import { finalEnding } from '../../core/endings.ts';
import { apply, initialState } from '../../core/fold.ts';
import type { RunOptions } from '../../core/settings.ts';
import { storyOf } from '../../loop/desk.ts';
import { implementPrompt } from '../../loop/prompts.ts';
import { readInbox } from '../../store/inbox.ts';
import { readLatestRun } from '../../store/journal.ts';
import { newRunId } from '../../store/runs.ts';
import { plainText } from '../../sys/text.ts';
import type { Project } from '../project.ts';
import { LocalBooks } from './books.ts';
import { prepare } from './prepare.ts';
import { rooted } from './settings.ts';
import { createSite } from './site.ts';
import { createWorkshop } from './workshop.ts';

/** The prompt that the next agent would get, or why there would be none. */
export type Preview = { story: string; prompt: string } | { story: null; prompt: null; message: string };

/** `--dry-run`. It changes nothing. */
export async function preview(project: Project, given: RunOptions): Promise<Preview> {
  const run = newRunId(project.stateDir, Date.now());
  const { start, config, ledger } = await prepare(
    project,
    rooted(project, given),
    run,
    readLatestRun(project.stateDir)?.state,
    { dry: true },
  );
  const at = Date.now();
  const state = initialState({ type: 'run-started', ...start, at });
  for (const { control, planKey } of readInbox(project.stateDir)) {
    if (planKey === state.planKey || (control.kind === 'say' && !planKey))
      apply(state, { type: 'control-received', control, at });
  }
  for (const story of state.stories) story.work = undefined;
  const decision = decide({ ...state, surveyed: true, engines: [], amendments: [] }, at);
  const story = decision.kind === 'attempt' && storyOf(decision.job, ledger);
  if (!story) return { story: null, prompt: null, message: finalEnding(state).message };

  const scratch = { ...project, stateDir: fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-')) };
  try {
    const { settings, options } = start;
    const site = createSite({ project: scratch, config, settings, run, emit() {} });
    const shop = await createWorkshop({
      project: scratch,
      site,
      options,
      books: new LocalBooks({ project, settings }),
    });
    return {
      story: story.id,
      prompt: plainText(await implementPrompt({ shop, workspace: shop.checkout(), job: decision.job, story, ledger })),
    };
  } finally {
    fs.rmSync(scratch.stateDir, { recursive: true, force: true });
  }
}
