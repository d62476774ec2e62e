import { CHECK_TRAILER } from './browser.ts';
import type { Gate, GateResult } from './gate.ts';
import { isUnproven } from './judge.ts';
import type { Evidence } from './outcome.ts';
import type { Story } from './plan.ts';
import { clip, oneLine } from './text.ts';

const SUBJECT_LENGTH = 72;

export const STORY_TRAILER = 'Ralph-Story';
export const REJECTED_TRAILER = 'Ralph-Rejected';

export function subjectOf({ id, idKind, title }: Story): string {
  if (idKind === 'task') return oneLine(`Task ${id}: ${title}`);
  return idKind === 'declared' ? oneLine(`feat: [${id}] - ${title}`) : clip(oneLine(`feat: ${title}`), SUBJECT_LENGTH);
}

export const trailerName = ({ name }: Gate): string => name.replace(/\s+/g, '-');

const gateWord = (result: GateResult) => `${trailerName(result)}=${result.tolerated ? 'red' : result.status}`;

/** The gates that a `Ralph-Gates` trailer says were green. */
export const greenGatesIn = (trailer: string): string[] => trailer.match(/\S+(?==(?:pass|flaky)(?: |$))/g) ?? [];

/** There is no body: an agent's words could break a project's commit rules, or close its issues. */
export function commitMessage(story: Story, evidence: Evidence, run: string): string {
  const trailers = {
    [STORY_TRAILER]: story.id,
    'Ralph-Gates': evidence.gates.map(gateWord).join(' ') || 'none',
    'Ralph-Proof': evidence.proof?.level,
    'Ralph-Engine': evidence.engine,
    'Ralph-Run': run,
    'Ralph-Review': evidence.review && 'pass',
    'Ralph-Evidence': isUnproven(evidence) && 'unproven',
    'Ralph-Tree': evidence.dirty && 'dirty',
  };
  const lines = Object.entries(trailers).flatMap(([key, value]) => (value ? [`${key}: ${oneLine(value)}`] : []));
  const checks = (evidence.browserChecks ?? []).map((file) => `${CHECK_TRAILER}: ${oneLine(file)}`);
  return `${subjectOf(story)}\n\n${[...lines, ...checks].join('\n')}\n`;
}
