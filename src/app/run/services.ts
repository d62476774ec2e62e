// Wires the loop's ports to real agents, gates and git.

import fs from 'node:fs';
import path from 'node:path';
import { gitOf, type Project } from '../../config/project.ts';
import type { ActivityEvent } from '../../core/events.ts';
import type { RunOptions } from '../../core/settings.ts';
import { slug } from '../../core/text.ts';
import { engineNamed, runAgent } from '../../engines/index.ts';
import { detectProject } from '../../gates/index.ts';
import { Git } from '../../git/git.ts';
import { browserChecksIn } from '../../git/log.ts';
import { AGENT_MARK } from '../../git/reflog.ts';
import type { PlanStore, Services } from '../../loop/ports.ts';
import { parsePlan, readEdits } from '../../plan/index.ts';
import { matches } from '../../sys/globs.ts';
import { sha256 } from '../../sys/hash.ts';
import { readInput } from '../../sys/input.ts';
import { mask, maskData } from '../../sys/secrets/mask.ts';
import { decodeText } from '../../sys/text.ts';
import { openWorkspaces, type WorkspaceOptions, type Workspaces } from '../../workspace/index.ts';
import type { RunScope } from '../../workspace/run-scope.ts';
import { engineSetup } from '../engines.ts';
import { editsToDocuments } from '../planning/prd-documents.ts';
import { ralphCommand, template } from '../prompts.ts';
import { learnEnvFiles, learnSecrets } from '../secrets.ts';
import { applyKeptEdit } from '../steering/apply-edit.ts';
import { revertStory } from '../steering/revert.ts';

export interface ServicesOptions extends WorkspaceOptions, Partial<Pick<Services, 'userPrompt'>> {
  project: Project;
  scope: RunScope;
  options: RunOptions;
  planStore: PlanStore;
  show?(event: ActivityEvent): void;
}

export interface LocalServices extends Services {
  workspaces: Workspaces;
}

export function readPrompt({ root }: Project, file: string | undefined): string | undefined {
  const bytes = file === undefined ? undefined : readInput('prompt', path.resolve(root, file), file);
  return bytes && mask(decodeText(bytes));
}

export async function createServices(given: ServicesOptions): Promise<LocalServices> {
  const { project, scope, options, planStore, userPrompt, show = () => {} } = given;
  const { settings, config } = scope;
  await learnSecrets(project, config);
  const workspaces = await openWorkspaces(project, scope, given);
  const approved = readPrompt(project, settings.promptFile);
  return {
    workspaces,
    workspace: workspaces.at,
    planStore,
    checks: () => import('../../checks/index.ts'),
    parsePlan,
    readEdits: async (before, after) => maskData(await readEdits(before, after), true),
    branchTip: workspaces.branchTip,
    resolve: async (revision) => gitOf(project)?.resolve(revision),
    matches,
    digest: (text) => sha256(text, 24),
    detectGates: (root) => detectProject(root).gates,
    readsAgentsFile: (engine, root) =>
      engineNamed(engine).readsAgentsFile((name) => fs.existsSync(path.join(root, name))),
    userPrompt: userPrompt ?? (() => ({ current: readPrompt(project, settings.promptFile) ?? approved, approved })),
    template,
    ralphCommand,
    mask,
    async runAgent(call, { slot }) {
      const env = { ...call.env, ...scope.environment(slot), GIT_REFLOG_ACTION: AGENT_MARK };
      const { place } = workspaces.at(slot);
      const sandbox = scope.confine('agent', place, call.engine.name);
      const checkouts = [gitOf(project), !place.isUsersCheckout && place.git].flatMap((git) => git || []);
      await learnEnvFiles(checkouts);
      const result = await runAgent({ ...call, env }, { ...engineSetup(config, options, call.engine.name), sandbox });
      await learnEnvFiles(checkouts, { afterAgent: true });
      return maskData(result);
    },
    readReport: scope.reports.load,
    passes: new Map(),
    editsToDocuments: (story) => editsToDocuments(project, settings.planFile ?? '', story),
    async reject(story, reason) {
      const { reverted } = await revertStory({ workspaces, planStore, settings }, story, reason);
      scope.emit({ type: 'commits-reverted', commits: reverted });
    },
    applyEdit: (name) => applyKeptEdit(project, name),
    browserChecksIn: async (commit) => (project.repo ? browserChecksIn(new Git(project.root), commit) : []),
    logFile: scope.logFile,
    screenshotFolder: (name) => path.join(path.dirname(scope.logFile(name)), '../screenshots', slug(name, 100)),
    emit: scope.emit,
    show,
    now: Date.now,
  };
}
