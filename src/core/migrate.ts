// Reads what format version 1 stored. The old fields stay, as programs may have seen them.
import type { RunEvent } from './events.ts';
import type { Finding } from './finding.ts';
import type { StoryJob } from './job.ts';
import type { Evidence } from './outcome.ts';
import type { StoryMemory } from './state.ts';
import { listOf } from './text.ts';

interface EvidenceV1 {
  doubts: string[];
  weakened: { path: string; what: string }[];
  gateFiles: string[];
  ignored?: string[];
}

const DOUBTS: Record<string, string> = {
  'no-gate': 'no gate checked it',
  'no-change': 'it changed nothing',
  'story-unnamed': 'the agent did not say which story it chose',
};

function migrateEvidence(evidence: Evidence): void {
  if (evidence.findings) return;
  const { doubts, weakened, gateFiles, ignored } = evidence as Evidence & EvidenceV1;
  const found = (kind: string, text: string, more?: Partial<Finding>): Finding => {
    return { kind, consequence: doubts.includes(kind) ? 'review' : 'note', text, risk: 'high', ...more };
  };
  evidence.findings = [
    ...doubts.flatMap((kind) => (DOUBTS[kind] ? found(kind, DOUBTS[kind], { risk: 'medium' }) : [])),
    ...weakened.map(({ path, what }) => found('tests-weakened', `tests changed: ${path}: ${what}`, { path })),
    ...gateFiles.map((path) => found('gate-changed', `gate changed: ${path}`, { path })),
    ...(ignored ? [found('files-ignored', `ignored by git, so not in the commit: ${listOf(ignored, 5)}`)] : []),
  ];
  for (const gate of evidence.gates) if (/^verify(-\d+)?$/.test(gate.name)) gate.ofStory = true;
}

function migrateAdvice(owner: Pick<StoryMemory, 'messages'> & { advice?: string }): void {
  if (owner.advice) owner.messages ??= [{ kind: 'advice', text: owner.advice, stage: 'told' }];
  delete owner.advice;
}

export function migrateStory(story: StoryMemory & { addedByAgent?: boolean }): void {
  migrateAdvice(story);
  if (story.addedByAgent) story.source = 'agent';
  delete story.addedByAgent;
  if (story.landed) migrateEvidence(story.landed.evidence);
}

export function migrateJob(job: StoryJob & { unapproved?: string[] }): void {
  migrateAdvice(job);
  job.sources ??= (job.unapproved ?? []).map((id) => ({ id, source: 'agent' }));
}

/** It goes by an event's shape: the run that settles a killed one adds to that one's journal. */
export function migrateEvent(event: RunEvent): void {
  if (event.type === 'run-started') for (const { stories } of event.memory.plans) stories.forEach(migrateStory);
  if (event.type === 'attempt-ended' && event.outcome.kind === 'verified')
    migrateEvidence(event.outcome.candidate.evidence);
  if (event.type === 'land-ended' && event.outcome.kind === 'landed') migrateEvidence(event.outcome.evidence);
}
