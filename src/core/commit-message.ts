import { CHECK_TRAILER } from './browser.ts';
import { type BodyFacts, commitBody } from './commit-body.ts';
import { escapeCommands, wrapPlain } from './commit-fields.ts';
import { filledIn, PLACEHOLDERS, type SubjectRules, subjectOf, subjectsFor, subjectsLike } from './commit-subject.ts';
import type { Gate, GateResult } from './gate.ts';
import { isUnproven } from './judge.ts';
import type { Evidence } from './outcome.ts';
import type { Story } from './plan.ts';
import { oneLine, printable } from './text.ts';

export const STORY_TRAILER = 'Ralph-Story';
export const REJECTED_TRAILER = 'Ralph-Rejected';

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
  subject?: string;
  /** What the user's template has below its subject. */
  added?: string;
  /** Where a hook limits the length of lines. */
  width?: number;
}

/** Git reads trailers only from the last paragraph, so the user's join Ralph's there. */
function messageOf(subject: string, body: string | undefined, trailers: string[], added = ''): string {
  const lines = added.split('\n');
  const isTrailer = (line: string) => /^[\w-]+: \S/.test(line);
  const text = lines
    .filter((line) => !isTrailer(line))
    .join('\n')
    .trim();
  const paragraphs = [subject, text, body, [...trailers, ...lines.filter(isTrailer)].join('\n')];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

export function commitMessage(story: Story, evidence: Evidence, facts: MessageFacts): string {
  const { run, isForeign, body, subject = subjectOf(story), added = '', width } = facts;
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
  const safe = (text: string) => (isForeign ? escapeCommands(text) : text);
  const all = [...lines.map((line) => (width ? wrapPlain(line, width, '  ') : line)), ...checks];
  const own = filledIn(added, { ...story, title: safe(story.title) });
  return messageOf(safe(subject), body && commitBody(story, evidence, { ...body, width }), all, own);
}

/** For each subject, the messages with it, from the fullest to the one without a body. The very first is the one to use. */
export type Wordings = string[][];

const NARROW = 50;

const belowSubject = ({ template = '' }: SubjectRules) => template.trim().split('\n').slice(1).join('\n');

export function storyWordings(story: Story, evidence: Evidence, facts: MessageFacts, rules: SubjectRules): Wordings {
  const { body } = facts;
  const forms: Partial<MessageFacts>[] = [
    {},
    { width: NARROW },
    { width: NARROW, body: body && { ...body, isBrief: true } },
    { width: NARROW, body: undefined },
  ];
  return subjectsFor(story, rules).map((subject) =>
    forms.map((form) => commitMessage(story, evidence, { ...facts, ...form, subject, added: belowSubject(rules) })),
  );
}

/** For a commit that is no story's. Of what the template adds, it gets the lines that are not about a story. */
export function ownWordings(subject: string, rules: SubjectRules): string[] {
  const lines = belowSubject(rules).split('\n');
  const added = lines.filter((line) => !PLACEHOLDERS.some((one) => line.includes(one))).join('\n');
  return subjectsLike(subject, rules).map((one) => `${messageOf(one, undefined, [], added).trimEnd()}\n`);
}

interface RevertFacts {
  /** Of the story's first commit. */
  subject: string;
  commits: readonly string[];
  reason: string;
}

export function revertWordings(story: Story, { subject, commits, reason }: RevertFacts, rules: SubjectRules): Wordings {
  const reverts = commits.map((commit) => `This reverts commit ${commit}.`).join('\n');
  const quoted = printable(reason).trim().replace(/^/gm, '> ');
  const brief = commits.map((commit) => `This reverts commit ${commit.slice(0, 12)}.`).join('\n');
  const narrow = quoted.replace(/.+/g, (line) => wrapPlain(line, NARROW, '> '));
  const bodies = [`${reverts}\n\n${quoted}`, `${brief}\n\n${narrow}`, brief, undefined];
  const typed = subjectsFor(story, rules, 'revert').filter((one) => one.startsWith('revert'));
  const others = [...typed, ...subjectsFor({ ...story, title: `Revert ${story.title}` }, rules)];
  const [trailers, added] = [[`${REJECTED_TRAILER}: ${oneLine(story.id)}`], filledIn(belowSubject(rules), story)];
  return [`Revert "${subject}"`, ...others].map((one) => bodies.map((body) => messageOf(one, body, trailers, added)));
}
