import type { LandedStory } from './landed-story.ts';
import {
  commitsOf,
  describeEffort,
  filesOf,
  HEADINGS,
  originOf,
  outcomesOf,
  remarksOf,
  shortHash,
  warningsOf,
  withWarnings,
} from './landed-words.ts';
import { code, text } from './markdown.ts';
import { progressOf } from './narrate-run.ts';
import type { Criterion } from './proof.ts';
import type { BranchCommit, Concern, KeptAside, Report } from './report.ts';
import { answerCommand, factsOf, isOfLoop, remainders } from './report-words.ts';
import { clip } from './text.ts';

const LONGEST_DESCRIPTION = 2000;

function concern(one: Concern, report: Report): string {
  const { id, title, state, reason, restore } = one;
  const lines = [
    `- **${text(id)}** ${text(title)}`,
    `  - ${state === 'blocked' ? 'Blocked' : 'Still open'}: ${text(reason)}`,
    state === 'blocked' && `  - Answer it: ${code(answerCommand(one, report))}`,
    restore && `  - Restore its work: ${code(restore)}`,
  ];
  return lines.filter(Boolean).join('\n');
}

const kept = ({ text: what, restore, discard }: KeptAside): string =>
  `- ${text(what)}\n  - Bring yours back: ${code(restore)}\n  - Or let it go: ${code(discard)}`;

const name = ({ id, title }: LandedStory) => `**${text(id)}** ${text(title)}`;

const warnings = (story: LandedStory): string =>
  [`- ${name(story)}`, ...warningsOf(story).map((warning) => `  - ${text(warning)}`)].join('\n');

const criterion = ({ text: words, by, state }: Criterion): string =>
  state === 'shown' ? `- ✓ ${text(words)}${by ? ` (${text(by)})` : ''}` : `- **Not shown:** ${text(words)}`;

const factsLine = (story: LandedStory) => text([commitsOf(story), `${story.risk} risk`, ...factsOf(story)].join(', '));

function details(story: LandedStory): string[] {
  const quoted = (words: string) => words.split('\n').map(text).filter(Boolean).join('<br>');
  return [
    `### ${text(story.id)} ${text(story.title)}`,
    factsLine(story),
    [...story.criteria.map(criterion), ...story.proof.map((fact) => `- ✓ ${text(fact)}`)].join('\n'),
    ...remarksOf(story).map(([who, words]) => `> **${who}:** ${quoted(words)}`),
    text(filesOf(story) ?? ''),
  ];
}

const commitRow = (commit: BranchCommit) =>
  `| ${shortHash(commit.commit)} | ${text(commit.subject)} | ${text(originOf(commit))} |`;

const section = (heading: string, blocks: string[]) => (blocks.some(Boolean) ? [`## ${heading}`, ...blocks] : []);

/** The report as GitHub-flavoured Markdown, fit for the body of a pull request. `isBrief` gives a landed story one line. */
export function reportMarkdown(report: Report, { isBrief = false } = {}): string {
  const { project, description = '', branch, done, total, effort, concerns, landed, commits } = report;
  const needs = [
    ...concerns.map((one) => concern(one, report)),
    ...report.failedRequests.map((why) => `- ${text(why)}`),
    ...report.keptAside.map(kept),
  ];
  const brief = () => [landed.map((story) => `- ${name(story)}: ${factsLine(story)}`).join('\n')];
  const table = ['| Commit | Subject | From |', '| --- | --- | --- |', ...commits.map(commitRow)];
  const blocks = [
    `# ${text(project)}${isOfLoop(report) ? '' : `: ${progressOf(done, total)}`}`,
    text(clip(description, LONGEST_DESCRIPTION)),
    outcomesOf(report)
      .map((outcome) => text(outcome.text))
      .join(' '),
    [branch && `Branch ${code(branch)}`, effort && text(describeEffort(effort))].filter(Boolean).join(' · '),
    ...section(HEADINGS.needs, [needs.join('\n')]),
    ...section(HEADINGS.warnings, [withWarnings(report).map(warnings).join('\n')]),
    ...remainders(report).flatMap(({ heading, ids }) => section(heading, [text(ids.join(', '))])),
    ...section(HEADINGS.landed, isBrief ? brief() : landed.flatMap(details)),
    ...section(HEADINGS.commits, commits.length > 0 ? [table.join('\n')] : []),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
