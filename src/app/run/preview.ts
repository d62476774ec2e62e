import type { Project } from '../../config/project.ts';
import { decide } from '../../core/decide.ts';
import { finalEnding } from '../../core/endings.ts';
import { apply, initialState } from '../../core/fold.ts';
import type { RunOptions } from '../../core/settings.ts';
import { implementPrompt } from '../../loop/prompts.ts';
import { storyOf } from '../../loop/story-context.ts';
import { LocalPlanStore } from '../../plan-store/local.ts';
import { lettersFor, requestOf } from '../../store/inbox.ts';
import { readLatestRun } from '../../store/journal.ts';
import { newRunId } from '../../store/runs.ts';
import { withScratchDir } from '../../sys/scratch.ts';
import { plainText } from '../../sys/text.ts';
import { prepare } from './prepare.ts';
import { createScope } from './scope.ts';
import { createServices } from './services.ts';
import { rooted } from './settings.ts';

/** The prompt that the next agent would get, or why there would be none. */
export type Preview = { story: string; prompt: string } | { story: null; prompt: null; message: string };

/** `--dry-run`. It changes nothing. */
export async function preview(project: Project, given: RunOptions): Promise<Preview> {
  const run = newRunId(project.stateDir, Date.now());
  const last = readLatestRun(project.stateDir)?.state;
  const { start, config, planFiles } = await prepare(project, rooted(project, given), run, last, { dry: true });
  const at = Date.now();
  const state = initialState({ type: 'run-started', ...start, at });
  for (const letter of lettersFor(project.stateDir, state.planKey)) {
    const control = requestOf(letter, state.stories);
    if (control) apply(state, { type: 'control-received', control, at });
  }
  for (const story of state.stories) story.work = undefined;
  const decision = decide({ ...state, hasBaseline: true, engines: [], amendments: [] }, at);
  const story = decision.kind === 'attempt' && storyOf(decision.job, planFiles);
  if (!story) return { story: null, prompt: null, message: finalEnding(state).message };

  return withScratchDir(async (stateDir) => {
    const scratch = { ...project, stateDir };
    const { settings, options } = start;
    const scope = createScope({ project: scratch, config, settings, run, emit() {} });
    const planStore = new LocalPlanStore({ project, settings });
    const services = await createServices({ project: scratch, scope, options, planStore });
    const workspace = services.workspaces.checkout();
    const context = { services, workspace, job: decision.job, story, planFiles };
    return { story: story.id, prompt: plainText(await implementPrompt(context, await workspace.preview())) };
  });
}
