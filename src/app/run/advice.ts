// What is worth saying at the start, while the user is still there.

import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import type { EventBody } from '../../core/events.ts';
import { isPlanOfIssues } from '../../core/plan.ts';
import type { RunStart } from '../../core/state.ts';
import { clip, listOf, plural } from '../../core/text.ts';
import { lintPlan } from '../../plan/lint.ts';
import { PRIVATE_FILE } from '../../sys/files.ts';
import { adviceOnEdits } from '../../workspace/index.ts';
import { adviceOnLadder } from '../engines.ts';
import { documentsOf, openQuestionsOf } from '../planning/prd-documents.ts';
import type { Prepared } from './prepare.ts';

export const notice = (level: 'info' | 'warning', text: string): EventBody => ({ type: 'notice', level, text });

function isFirstTime({ stateDir }: Project, what: string): boolean {
  const mark = path.join(stateDir, `told-${what}`);
  if (fs.existsSync(mark)) return false;
  fs.writeFileSync(mark, '', { mode: PRIVATE_FILE });
  return true;
}

/** Shelved work that the user has brought back is theirs, so its story would land without it. */
function restoredShelves({ memory, planKey, stories }: RunStart, changed: readonly string[]): string[] {
  const isOpen = (id: string) => stories.some((story) => story.id === id && story.state === 'open');
  return (memory.plans.find(({ key }) => key === planKey)?.stories ?? [])
    .filter(({ id, shelf }) => isOpen(id) && shelf?.files.every((file) => changed.includes(file)))
    .map(
      ({ id }) =>
        `The shelved work of ${id} seems to be back in the checkout, where it counts as yours and enters no commit. To have ${id} build on it, stop, and commit it first.`,
    );
}

function questionsLeft(project: Project, files: readonly string[]): string[] {
  return files.flatMap((file) => {
    const open = openQuestionsOf(project, file).map((question) => `"${clip(question, 200)}"`);
    if (open.length === 0) return [];
    return `${file} leaves ${plural(open.length, 'question')} open: ${listOf(open, 10)}. Agents will guess or stop there. Answer with: ralph say "ANSWER"`;
  });
}

/** `changed` are the user's uncommitted files, kept under `ref`. */
export function openingAdvice(
  project: Project,
  { config, start, planFiles }: Prepared,
  changed: { files: string[]; ref?: string },
): EventBody[] {
  const { settings, gates } = start;
  const { plan } = planFiles;
  const open = plan?.stories.filter(({ state }) => state === 'open') ?? [];
  const documents = documentsOf(project, plan);
  const findings = plan ? lintPlan(plan).length : 0;
  const isUnordered =
    settings.slots > 1 &&
    open.length > 1 &&
    !plan?.stories.some((story) => story.dependsOn.length > 0 || story.independent !== undefined);
  const isUngated = settings.source !== 'prompt' && gates.length === 0 && !open.some(({ verify }) => verify.length > 0);
  // A plan of issues is mended on the forge.
  const isUsers = !isPlanOfIssues(plan?.file);
  const warnings = [
    ...config.warnings,
    ...adviceOnLadder(config, start),
    ...restoredShelves(start, changed.files),
    ...(plan && open.length > 0 ? questionsLeft(project, [plan.file, ...documents]) : []),
    ...(plan?.warnings.slice(0, 5) ?? []),
    isUnordered &&
      isUsers &&
      `${plan?.file} declares no dependencies, so its stories count as independent and run in any order. If their order matters, stop, and work it out with: ralph prd convert ${plan?.file}`,
    isUngated &&
      `No gate checks the work, so ${settings.review === 'never' ? 'stories land unproven' : 'a reviewer judges each story'}. Name gates under \`commands\` in the config, or with --verify-command.`,
    !settings.sandbox &&
      isFirstTime(project, 'rights') &&
      'The agent runs with your full rights, and asks for nothing. To confine it, add --sandbox.',
  ];
  const infos = [
    findings > 0 && isUsers && `The plan has ${plural(findings, 'lint finding')}: ralph prd lint`,
    !project.repo && 'This is not a git repository, so nothing is committed.',
    changed.files.length > 0 &&
      `Your uncommitted changes stay out of commits, and are saved in ${changed.ref}: ${listOf(changed.files, 5)}`,
    adviceOnEdits(settings),
  ];
  return [
    ...warnings.flatMap((text) => (text ? [notice('warning', text)] : [])),
    ...infos.flatMap((text) => (text ? [notice('info', text)] : [])),
  ];
}
