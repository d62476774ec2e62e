import { code, text } from './markdown.ts';
import { progressOf } from './narrate-run.ts';
import type { Concern, KeptAside, LandedStory, Report } from './report.ts';
import { answerCommand, effortOf, factsOf, isOfLoop, outcomeOf, remainders } from './report-words.ts';

function concern({ id, title, state, reason, restore }: Concern): string {
  const lines = [
    `- **${text(id)}** ${text(title)}`,
    `  - ${state === 'blocked' ? 'Blocked' : 'Still open'}: ${text(reason)}`,
    state === 'blocked' && `  - Answer it: ${code(answerCommand(id))}`,
    restore && `  - Restore its work: ${code(restore)}`,
  ];
  return lines.filter(Boolean).join('\n');
}

const kept = ({ text: what, restore, discard }: KeptAside): string =>
  `- ${text(what)}\n  - Bring yours back: ${code(restore)}\n  - Or let it go: ${code(discard)}`;

function row(story: LandedStory): string {
  const evidence = [
    ...story.flags.map((flag) => `**${text(flag)}**`),
    ...[...story.proof, ...factsOf(story)].map(text),
  ];
  const cells = [
    story.commit?.slice(0, 7) ?? '',
    text(`${story.id} ${story.title}`),
    story.risk,
    evidence.join('<br>'),
  ];
  return `| ${cells.join(' | ')} |`;
}

/** The report as GitHub-flavoured Markdown, fit for the body of a pull request. */
export function reportMarkdown(report: Report): string {
  const { project, branch, done, total, run, concerns, landed } = report;
  const table = ['| Commit | Story | Risk | Evidence |', '| --- | --- | --- | --- |', ...landed.map(row)];
  const needs = [
    ...concerns.map(concern),
    ...report.failedRequests.map((why) => `- ${text(why)}`),
    ...report.keptAside.map(kept),
  ];
  const blocks = [
    `# ${text(project)}${isOfLoop(report) ? '' : `: ${progressOf(done, total)}`}`,
    text(outcomeOf(run).text),
    [branch && `Branch ${code(branch)}`, run && text(effortOf(run))].filter(Boolean).join(' · '),
    ...(needs.length > 0 ? ['## Needs you', needs.join('\n')] : []),
    ...(landed.length > 0 ? ['## Landed, riskiest first', table.join('\n')] : []),
    ...remainders(report).flatMap(({ heading, ids }) => [`## ${heading}`, text(ids.join(', '))]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
