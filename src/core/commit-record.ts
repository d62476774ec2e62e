// Reads back what a commit message says of the stories in it.
import { LABELS } from './commit-body.ts';
import { type Field, readFields } from './commit-fields.ts';
import { STORY_TRAILER } from './commit-message.ts';
import { titleIn } from './commit-subject.ts';
import { parseDuration } from './duration.ts';
import type { Finding } from './finding.ts';
import type { GateResult } from './gate.ts';
import type { Evidence, Spent } from './outcome.ts';
import type { Criterion, Gap, Proof } from './proof.ts';
import { printable } from './text.ts';

/** One landing of one story. */
export interface CommitRecord {
  id: string;
  title: string;
  run?: string;
  /** From the project's root. Absent for a task, and in a message without a body. */
  plan?: string;
  spent?: Spent;
  criteria: Criterion[];
  evidence: Evidence;
}

const LEVELS: Proof['level'][] = ['shown', 'exempt', 'partial', 'none'];
const STATUSES: GateResult['status'][] = ['pass', 'flaky', 'timeout'];
const RISKS: Finding['risk'][] = ['high', 'medium', 'low'];
const STORY_LINE = new RegExp(`^( *)${STORY_TRAILER}: `);

const textsIn = (fields: readonly Field[], wanted: string) =>
  fields.flatMap(([label, text]) => (label === wanted ? text : []));
const textIn = (fields: readonly Field[], label: string) => textsIn(fields, label).at(-1);
const textAfter = (fields: readonly Field[], at: number, label: string) => textIn(fields.slice(at + 1, at + 2), label);

function gatesIn(trailer = ''): GateResult[] {
  return [...trailer.matchAll(/(\S+)=(\w+)(?= |$)/g)].map(([, name = '', word]) => ({
    name,
    command: '',
    status: STATUSES.find((status) => status === word) ?? 'fail',
    ms: 0,
    tolerated: word === 'red' || undefined,
    ofStory: /^verify(?:-\d+)?$/.test(name) || undefined,
  }));
}

function findingsIn(fields: readonly Field[]): Finding[] {
  const findings = fields.flatMap(([label, text]): Finding[] => {
    const [name, kind = '', risk, forReview] = label.split(/ \(|, |\)/);
    const consequence = forReview ? 'review' : 'note';
    return name === LABELS.finding
      ? [{ kind, consequence, text, risk: RISKS.find((one) => risk?.startsWith(`${one}`)) }]
      : [];
  });
  if (findings.length > 0) return findings;
  // Without a body, only the trailers tell.
  const level = textIn(fields, 'Ralph-Proof');
  if (textIn(fields, 'Ralph-Evidence') === 'unproven')
    return [{ kind: 'unproven', consequence: 'review', text: 'it needed a review, and had none' }];
  if (level === 'none') return [{ kind: 'proof-none', consequence: 'note', risk: 'high', text: 'not shown' }];
  return level === 'partial' ? [{ kind: 'proof-partial', consequence: 'note', text: 'partly shown' }] : [];
}

const criteriaIn = (fields: readonly Field[]): Criterion[] =>
  fields.flatMap(([label, text], at): Criterion[] => {
    if (label === LABELS.shown) return [{ text, state: 'shown', by: textAfter(fields, at, LABELS.by) }];
    return label === LABELS.notShown ? [{ text, state: 'not-shown' }] : [];
  });

const gapsIn = (fields: readonly Field[]): Gap[] =>
  fields.flatMap(([label, text], at) => {
    const [, path, line, change = ''] = (label === LABELS.unnoticed && /^(.+?):(\d+): (.*)$/s.exec(text)) || [];
    return path ? { path, line: Number(line), change, code: textAfter(fields, at, LABELS.code) ?? '' } : [];
  });

function proofIn(fields: readonly Field[]): Proof | undefined {
  const level = LEVELS.find((one) => textIn(fields, 'Ralph-Proof')?.startsWith(one));
  return (
    level && {
      level,
      criteria: criteriaIn(fields),
      unnoticed: gapsIn(fields),
      screenshots: [],
      doubt: textIn(fields, LABELS.doubt),
      notTried: textsIn(fields, LABELS.notTried),
      noticed: Number(textIn(fields, LABELS.noticed)) || 0,
      ms: 0,
    }
  );
}

function splitCost(text = ''): [facts: string, costUsd: number | undefined] {
  const [facts = '', cost] = text.split(/, \$(?=\d+\.\d+$)/);
  return [facts, cost === undefined ? undefined : Number(cost)];
}

function spentIn(fields: readonly Field[]): Spent | undefined {
  const [facts, costUsd] = splitCost(textIn(fields, LABELS.spent));
  const [, attempts, time = ''] = /^(\d+) attempts?, ([^,]+)/.exec(facts) ?? [];
  const steps = textsIn(fields, LABELS.step)
    .map((text) => splitCost(text))
    .map(([engine, cost]) => ({ engine, costUsd: cost }));
  const spent = { attempts: Number(attempts), ms: parseDuration(time) ?? 0, costUsd };
  return attempts ? { ...spent, ...(steps.length > 0 && { steps }) } : undefined;
}

function recordOf(lines: readonly string[]): CommitRecord {
  // A subject may look like a field, as `Plan: ...` does.
  const fields = readFields(lines.slice(lines[1] === '' ? 1 : 0));
  const one = (label: string) => textIn(fields, label);
  const id = one(STORY_TRAILER) ?? '';
  const subject = lines.find((line) => /^(?:\* )?(?:feat:|Task) /.test(line)) ?? lines.find(Boolean) ?? '';
  const review = {
    engine: one(LABELS.reviewer) ?? 'a reviewer',
    summary: one(LABELS.review) ?? '',
    caveats: textsIn(fields, LABELS.reviewersCaveat),
  };
  return {
    id,
    title: one(LABELS.story) ?? titleIn(subject.replace(/^\* /, ''), id),
    run: one('Ralph-Run'),
    plan: one(LABELS.plan),
    spent: spentIn(fields),
    criteria: criteriaIn(fields),
    evidence: {
      gates: gatesIn(one('Ralph-Gates')),
      findings: findingsIn(fields),
      proof: proofIn(fields),
      review: one('Ralph-Review') === undefined ? undefined : review,
      summary: one(LABELS.summary),
      caveats: textsIn(fields, LABELS.caveat),
      dirty: one('Ralph-Tree') === 'dirty',
      files: 0,
      engine: one('Ralph-Engine') ?? '',
    },
  };
}

/** Oldest first. A squash has several, each of which ends with its trailers. */
export function recordsIn(message: string): CommitRecord[] {
  const lines = printable(message).split('\n');
  const records: CommitRecord[] = [];
  let start = 0;
  for (const [at, line] of lines.entries()) {
    // `git merge --squash` indents the messages.
    const indent = STORY_LINE.exec(line)?.[1];
    if (indent === undefined || at < start) continue;
    const blank = lines.findIndex((other, index) => index > at && other.trim() === '');
    const end = blank < 0 ? lines.length : blank;
    const own = lines
      .slice(start, end)
      .map((one) => (one.startsWith(indent) ? one.slice(indent.length).trimEnd() : ''));
    records.push(recordOf(own));
    start = end;
  }
  return message.startsWith('Squashed commit of the following:') ? records.reverse() : records;
}
