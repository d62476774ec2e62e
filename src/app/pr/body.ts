import type { ReportedStory } from '../../core/landed-story.ts';
import { groupBy } from '../../core/objects.ts';
import type { Report } from '../../core/report.ts';
import { reportMarkdown } from '../../core/report-markdown.ts';
import { isSameName, issueAt } from '../../forges/address.ts';
import { sha256 } from '../../sys/hash.ts';

// A forge does not show these. They tell Ralph's part of the body from what people have written around it.
const START = '<!-- ralph report -->';
const END = '<!-- end of ralph report -->';
const OWN_PART = new RegExp(`^${START}\\r?$[^]*?^${END}(?=\\r?$)`, 'm');

/** GitHub takes 65,536 characters. The rest is left for people. */
const LONGEST = 60_000;

/** The details go first, so that every story is still named. Then the end does: what needs the user is at the top. */
function fitted(report: Report): string {
  const whole = reportMarkdown(report);
  if (whole.length <= LONGEST) return whole;
  const markdown = reportMarkdown(report, { isBrief: true });
  const kept = markdown.slice(0, markdown.lastIndexOf('\n', LONGEST) + 1);
  return `${kept}\nThe rest is too long for a pull request: see \`ralph report\`.\n`;
}

/** What was kept aside is about the user's own machine, and what the base has is no part of the pull request. */
export const ofPullRequest = (report: Report): Report => ({
  ...report,
  keptAside: [],
  landed: report.landed.filter(({ inBase }) => !inBase),
});

/** For each issue whose stories have all landed here. `repo` is the one that gets the pull request. */
export function closingLines(stories: readonly ReportedStory[], repo?: string): string[] {
  return [...groupBy(stories, ({ importedFrom }) => importedFrom)].flatMap(([url, parts]) => {
    const issue = issueAt(url);
    const isHere = parts.some(({ landings }) => landings?.some(({ commit, isInBase }) => commit && !isInBase));
    if (!issue || !isHere || parts.some(({ state }) => state !== 'done')) return [];
    return `Closes ${repo === undefined || isSameName(repo, issue.repo) ? '' : issue.repo}#${issue.number}`;
  });
}

/** By this, any clone tells a title that Ralph has made a draft's from one that someone has edited. */
export const draftMark = (title: string): string => `<!-- ralph draft ${sha256(title, 12)} -->`;

export const bodyOf = (report: Report, closing: readonly string[] = [], mark?: string): string =>
  [START, ...(mark ? [mark] : []), ...(closing.length > 0 ? [...closing, ''] : []), fitted(report), END].join('\n');

/** `current` with its report replaced. Undefined where it has none. */
export const refreshedBody = (current: string, body: string): string | undefined =>
  OWN_PART.test(current) ? current.replace(OWN_PART, () => body) : undefined;
