import type { Report } from '../../core/report.ts';
import { reportMarkdown } from '../../core/report-markdown.ts';

// GitHub does not show these. They tell Ralph's part of the body from what people have written around it.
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

export const bodyOf = (report: Report): string => `${START}\n${fitted(report)}\n${END}`;

/** `current` with its report replaced. Undefined where it has none. */
export const refreshedBody = (current: string, body: string): string | undefined =>
  OWN_PART.test(current) ? current.replace(OWN_PART, () => body) : undefined;
