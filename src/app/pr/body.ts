import type { Report } from '../../core/report.ts';
import { reportMarkdown } from '../../core/report-markdown.ts';

// GitHub does not show these. They tell Ralph's part of the body from what people have written around it.
const START = '<!-- ralph report -->';
const END = '<!-- end of ralph report -->';
const OWN_PART = new RegExp(`^${START}\\r?$[^]*?^${END}(?=\\r?$)`, 'm');

/** GitHub takes 65,536 characters. The rest is left for people. */
const LONGEST = 60_000;

/** What needs the user comes first in a report, so it is the end that goes. */
function fitted(markdown: string): string {
  if (markdown.length <= LONGEST) return markdown;
  const kept = markdown.slice(0, markdown.lastIndexOf('\n', LONGEST) + 1);
  return `${kept}\nThe rest is too long for a pull request: see \`ralph report\`.\n`;
}

/** What was kept aside is about the user's own machine. */
export const bodyOf = (report: Report): string =>
  `${START}\n${fitted(reportMarkdown({ ...report, keptAside: [] }))}\n${END}`;

/** `current` with its report replaced. Undefined where it has none. */
export const refreshedBody = (current: string, body: string): string | undefined =>
  OWN_PART.test(current) ? current.replace(OWN_PART, () => body) : undefined;
