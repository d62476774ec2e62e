// From the user's options to a checkout that is ready for the first story.

import { gitOf, type Project } from '../../config/project.ts';
import type { EventBody } from '../../core/events.ts';
import type { RunOptions } from '../../core/settings.ts';
import type { RunState } from '../../core/state.ts';
import { listOf } from '../../core/text.ts';
import { adoptDraft } from '../../plan-store/adopt-draft.ts';
import { archivedFiles, archiveIfReplaced, rememberPlan } from '../../plan-store/archive.ts';
import { noteLastPlan } from '../../plan-store/choose.ts';
import { chosenPlan, knownPlanFiles } from '../../plan-store/plans.ts';
import { GateOutput } from '../../workspace/gate-output.ts';
import { settleLeftover } from '../../workspace/in-place/leftover.ts';
import { adviceOnBackups, leavesCheckoutAlone } from '../../workspace/index.ts';
import { whatPays } from '../engines.ts';
import { restoreAdvice } from '../views/status.ts';
import { notice, openingAdvice } from './advice.ts';
import { catchUpBranch } from './catch-up.ts';
import { type Prepared, prepare } from './prepare.ts';
import { servicesOf } from './recover.ts';
import { planPathsOf } from './scope.ts';
import { enterBranch, saveUncommitted } from './set-up.ts';

/** What the user should hear is added to `news`. Without commits, `usersFiles` are those that the user has changed. */
export async function setUp(
  project: Project,
  options: RunOptions,
  run: string,
  last: RunState | undefined,
  news: EventBody[],
): Promise<{ prepared: Prepared; usersFiles?: Set<string> }> {
  let prepared = await prepare(project, options, run, last);
  const moved = await catchUpBranch(project, prepared, last);
  if (moved) {
    news.push(notice('info', moved));
    prepared = await prepare(project, options, run, last, { branch: prepared.start.branch });
  }
  const { planFile, progressFile } = prepared.start.settings;
  if (planFile && !prepared.target && (await adoptDraft(project, planFile, progressFile)))
    prepared = await prepare(project, options, run, last);
  await takeOverLeftover(project, prepared, last, news);
  news.push(...(await planChoice(project, prepared)));
  if (prepared.isIdle) return { prepared };
  if (prepared.start.settings.planFile) noteLastPlan(project, prepared.start.settings.planFile);

  const { held, memory, settings } = prepared.start;
  const [git, gateOutput] = [gitOf(project), new GateOutput(project.stateDir)];
  if (git) await gateOutput.forgetTracked(git);
  const checksOut = !leavesCheckoutAlone(
    settings,
    prepared.start.options.worktree ?? prepared.config.defaults.worktree,
  );
  const usesCheckout = checksOut || !prepared.target;
  const { files, ref } = usesCheckout ? await saveUncommitted(project, prepared, gateOutput.paths) : NOTHING_SAVED;
  // Another branch may have another config.
  if (await enterBranch(project, prepared, checksOut)) {
    prepared = await prepare(project, options, run, last);
    Object.assign(prepared.start, { held, memory });
  }
  if (checksOut) prepared.target = undefined;

  const planPaths = [
    ...planPathsOf(project, settings),
    ...knownPlanFiles(memory),
    ...(await archive(project, prepared, news)),
  ];
  const mentioned = held ? [] : files.filter((file) => !planPaths.includes(file));
  // On a fleet, that is each worker's matter.
  const payers = options.temporal ? [] : await whatPays(prepared.config, prepared.start);
  news.push(...payers.map((text) => notice('info', text)));
  news.push(...openingAdvice(project, prepared, { files: mentioned, ref }));
  const unprotected = await adviceOnBackups(project, settings);
  if (unprotected) news.push(notice('warning', unprotected));
  return { prepared, usersFiles: settings.autoCommit ? undefined : new Set(files) };
}

/** Says which plan the run takes, where the user has named none and there are several. */
async function planChoice(project: Project, { start, config }: Prepared): Promise<EventBody[]> {
  const isChosen = start.settings.planFile && (start.options.prd ?? config.defaults.prd) === undefined;
  const { file, why } = (isChosen && (await chosenPlan(project))) || {};
  return why ? [notice('info', `Of several plans, Ralph takes ${file}: ${why}. Name another with --prd.`)] : [];
}

const NOTHING_SAVED: { files: string[]; ref?: string } = { files: [] };

async function takeOverLeftover(
  project: Project,
  { start, planFiles }: Prepared,
  last: RunState | undefined,
  news: EventBody[],
) {
  const open = async (state: RunState) =>
    (await servicesOf(project, state, (event) => news.push(event))).services.workspaces.checkout();
  const moved = await settleLeftover({ stateDir: project.stateDir, start, plan: planFiles.plan, last, open });
  if (!moved) return;
  const [{ owner, shelf }, files] = [moved, listOf(moved.files)];
  const advice = shelf && `Bring it back with: ${restoreAdvice(project, shelf.ref)}`;
  news.push(
    shelf
      ? notice('warning', `Shelved the last run's unfinished work on "${owner.title}": ${files}. ${advice}`)
      : notice('info', `Moved the unfinished work of ${owner.id} to a worktree: ${files}`),
  );
}

/** Archives the previous plan if this one replaces it. Returns the files of the latest archive. */
async function archive(project: Project, { planFiles, start, target }: Prepared, news: EventBody[]): Promise<string[]> {
  const { plan } = planFiles;
  if (!plan) return [];
  const { progressFile } = start.settings;
  const dir = progressFile && (await archiveIfReplaced(project, planFiles, progressFile, target));
  const text = `The plan has a new branch name, so the previous one and its progress are archived in ${dir}`;
  if (dir) news.push(notice('info', text));
  rememberPlan(project, plan);
  return archivedFiles(project, plan.file);
}
