import { CHECK_TRAILER } from './browser.ts';
import { type BodyFacts, commitBody } from './commit-body.ts';
import { escapeCommands } from './commit-fields.ts';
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

/** The title in a subject of `subjectOf`, for a commit that has no body to say it. */
export function titleIn(subject: string, id: string): string {
  const start = [`feat: [${id}] - `, `Task ${id}: `, 'feat: '].find((one) => subject.startsWith(one));
  return subject.slice(start?.length);
}

export const trailerName = ({ name }: Gate): string => name.replace(/\s+/g, '-');

const gateWord = (result: GateResult) => `${trailerName(result)}=${result.tolerated ? 'red' : result.status}`;

/** The gates that a `Ralph-Gates` trailer says were green. */
export const greenGatesIn = (trailer: string): string[] => trailer.match(/\S+(?==(?:pass|flaky)(?: |$))/g) ?? [];

interface MessageFacts {
  run: string;
  /** Someone other than the user wrote the title, so it may not close an issue. */
  isForeign?: boolean;
  /** Absent where the message is to have none. */
  body?: BodyFacts;
}

export function commitMessage(story: Story, evidence: Evidence, { run, isForeign, body }: MessageFacts): string {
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
  const subject = isForeign ? escapeCommands(subjectOf(story)) : subjectOf(story);
  const paragraphs = [subject, body && commitBody(story, evidence, body), [...lines, ...checks].join('\n')];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
