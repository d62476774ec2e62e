// From the user's options to a checkout that is ready for the first story.

import { gitOf, type Project } from '../../config/project.ts';
import type { EventBody } from '../../core/events.ts';
import type { RunOptions } from '../../core/settings.ts';
import type { RunState } from '../../core/state.ts';
import { archivedFiles, archiveIfReplaced, rememberPlan } from '../../plan-store/archive.ts';
import { GateOutput } from '../../workspace/gate-output.ts';
import { notice, openingAdvice } from './advice.ts';
import { type Prepared, prepare } from './prepare.ts';
import { planPathsOf } from './scope.ts';
import { enterBranch, saveUncommitted, settleLeftover } from './set-up.ts';

/** What the user should hear is added to `news`. Without commits, `usersFiles` are those that the user has changed. */
export async function setUp(
  project: Project,
  options: RunOptions,
  run: string,
  last: RunState | undefined,
  news: EventBody[],
): Promise<{ prepared: Prepared; usersFiles?: Set<string> }> {
  let prepared = await prepare(project, options, run, last);
  await settleLeftover(project, prepared, last, (event) => news.push(event));
  if (prepared.isIdle) return { prepared };

  const { held, memory, settings } = prepared.start;
  const [git, gateOutput] = [gitOf(project), new GateOutput(project.stateDir)];
  if (git) await gateOutput.forgetTracked(git);
  const checksOut = !staysAway(prepared);
  const usesCheckout = checksOut || !prepared.target;
  const { files, ref } = usesCheckout ? await saveUncommitted(project, prepared, gateOutput.paths) : NOTHING_SAVED;
  // Another branch may have another config.
  if (await enterBranch(project, prepared, checksOut)) {
    prepared = await prepare(project, options, run, last);
    Object.assign(prepared.start, { held, memory });
  }
  if (checksOut) prepared.target = undefined;

  const planPaths = [...planPathsOf(project, settings), ...(await archive(project, prepared, news))];
  const mentioned = held ? [] : files.filter((file) => !planPaths.includes(file));
  news.push(...openingAdvice(project, prepared, { files: mentioned, ref }));
  return { prepared, usersFiles: settings.autoCommit ? undefined : new Set(files) };
}

const NOTHING_SAVED: { files: string[]; ref?: string } = { files: [] };

/** With `--worktree`, the checkout stays on its branch. */
const staysAway = ({ start, config }: Prepared) =>
  start.settings.isolated && (start.options.worktree ?? config.defaults.worktree);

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
