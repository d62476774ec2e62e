import { findBrowser, NO_BROWSER } from '../../browser/installed.ts';
import { configOf, loadConfig } from '../../config/index.ts';
import { fromRoot, type Project } from '../../config/project.ts';
import { describeObstacle } from '../../core/browser.ts';
import type { Config } from '../../core/config.ts';
import { findCycle } from '../../core/graph.ts';
import type { Plan } from '../../core/plan.ts';
import { plural } from '../../core/text.ts';
import { detectApp } from '../../gates/index.ts';
import { defaultPlanFile, type PlanOption, readPlanFile } from '../../plan-store/plans.ts';
import { checkSandbox } from '../../sandbox/index.ts';
import { exec } from '../../sys/exec.ts';
import { reviewPlan } from '../planning/lint.ts';
import { type Check, checksOn } from './check.ts';
import { checkEngines } from './engines.ts';
import { checkGates } from './gates.ts';
import { checkGit } from './git.ts';

/** Everything that a run needs. One fault does not hide the next. */
export async function examine(open: () => Promise<Project>, { prd }: PlanOption): Promise<Check[]> {
  let project: Project;
  try {
    project = await open();
  } catch (error) {
    return [checksOn('project').fault(error)];
  }
  const { ok, warning, fault } = checksOn('config');
  const loaded = await loadConfig(project.root).then(
    (config) => ({
      config,
      checks: [ok(config.file ?? 'none, so the defaults apply'), ...config.warnings.map((text) => warning(text))],
    }),
    (error) => ({ config: configOf([]), checks: [fault(error)] }),
  );
  const { config } = loaded;
  const plan = planOf(project, config, prd);
  const subjects: Record<string, () => Promise<Check[]>> = {
    git: () => checkGit(project),
    config: async () => loaded.checks,
    engine: async () => checkEngines(config, (await plan.catch(() => undefined))?.stories ?? []),
    gates: () => checkGates(project.root, config),
    plan: async () => checkPlan(await plan),
    browser: async () => checkBrowser(project, config),
    tmux: checkTmux,
    sandbox: () => checkBubblewrap(config),
  };
  const checks = Object.entries(subjects).map(([subject, check]) =>
    check().catch((error) => [checksOn(subject).fault(error)]),
  );
  return (await Promise.all(checks)).flat();
}

async function planOf(project: Project, config: Config, prd: string | undefined): Promise<Plan | undefined> {
  const file = prd === undefined ? await defaultPlanFile(project, config.defaults.prd) : fromRoot(project, prd);
  return file === undefined ? undefined : readPlanFile(project, file);
}

function checkPlan(plan: Plan | undefined): Check[] {
  const { ok, warning, problem } = checksOn('plan');
  if (!plan) return [warning('There is none yet.', 'Write one with: ralph prd create NAME')];
  const { file } = plan;
  const { length } = plan.stories;
  if (length === 0) return [problem(`${file} has no stories.`, 'Add one with: ralph story add TITLE')];
  const { findings, warnings } = reviewPlan(plan);
  const open = plan.stories.filter(({ state }) => state === 'open');
  const cycle = findCycle(plan.stories.filter(({ state }) => state !== 'done'));
  const others = findings.length + warnings.length - Number(cycle !== undefined);
  return [
    ok(`${file}, ${open.length} of ${plural(length, 'story', 'stories')} open`),
    ...(cycle ? [problem(`${cycle.join(' → ')} is a cycle.`, 'Remove one of these dependencies.')] : []),
    ...(others > 0 ? [warning(`It has ${plural(others, 'finding')}.`, 'For details: ralph prd lint')] : []),
  ];
}

function checkBrowser({ root }: Project, { app }: Config): Check[] {
  const { ok, warning } = checksOn('browser');
  const [browser, start] = [findBrowser(), app?.start ?? detectApp(root)];
  if (!start) return [];
  if (!browser) return [warning(describeObstacle({ ...NO_BROWSER, remedy: '' }), NO_BROWSER.remedy)];
  if (app) return [ok(`${browser}, on ${start}. Try it with: ralph look`)];
  return [
    warning('The config names no app, so no browser checks the stories.', `Add this to it: app: { start: "${start}" }`),
  ];
}

async function checkTmux(): Promise<Check[]> {
  const { ok, warning } = checksOn('tmux');
  const result = await exec('tmux', ['-V']).catch(() => undefined);
  if (result?.code === 0) return [ok(String(result.stdout).replace('tmux', '').trim())];
  return [
    warning('It is not installed, so --detach uses a background process.', 'To attach to detached runs, install tmux.'),
  ];
}

async function checkBubblewrap({ defaults }: Config): Promise<Check[]> {
  const { ok, fault } = checksOn('sandbox');
  return checkSandbox().then(
    () => [ok(defaults.sandbox ? 'works, and is on' : 'works; turn it on with --sandbox')],
    (error) => [fault(error, defaults.sandbox ? 'problem' : 'warning')],
  );
}
