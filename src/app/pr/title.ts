import { escapeCommands } from '../../core/commit-fields.ts';
import { ADDED_BY_AGENT } from '../../core/finding.ts';
import type { LandedStory } from '../../core/landed-story.ts';
import { isPlanOfIssues } from '../../core/plan.ts';
import type { Report } from '../../core/report.ts';
import { capital, listOf, oneLine } from '../../core/text.ts';

/** A longer sentence is a summary, and no title. */
const LONGEST_SENTENCE = 90;

const hasWords = (text: string) => text.trim().includes(' ');

/** A squash makes a commit's subject of the title, where the words of an agent or an issue must close no issue. */
const titleOfStory = ({ title, evidence, plan }: LandedStory) =>
  isPlanOfIssues(plan) || evidence.findings.some(({ kind }) => kind === ADDED_BY_AGENT.kind)
    ? escapeCommands(title)
    : title;

/** The first of these that says something: a lone story, the plan's description or name, the branch, the stories. */
export function titleOf({ landed, total, description = '', planName = '', commits }: Report, branch: string): string {
  if (total === 1 && landed[0]) return titleOfStory(landed[0]);
  const [first] = new Intl.Segmenter('en', { granularity: 'sentence' }).segment(oneLine(description));
  const sentence = first?.segment.trim().replace(/\.$/, '') ?? '';
  if (sentence !== '' && sentence.length <= LONGEST_SENTENCE) return sentence;
  if (hasWords(planName)) return planName;
  const words = branch.replace(/^(?:ralph|feat(?:ure)?)\//, '').replace(/[-_]+/g, ' ');
  const name = capital(words);
  const placeOf = (story: LandedStory) => commits.findIndex(({ commit }) => commit === story.commits[0]);
  const titles = landed.toSorted((a, b) => placeOf(a) - placeOf(b)).map(titleOfStory);
  // Such a branch is named after one of its issues, by the number.
  const ofIssues = landed.filter(({ plan }) => isPlanOfIssues(plan));
  if (ofIssues.length > 0)
    return listOf(ofIssues.toSorted((a, b) => placeOf(a) - placeOf(b)).map(titleOfStory), 3, '; ');
  return hasWords(name) || titles.length === 0 ? name : `${name}: ${listOf(titles, 2)}`;
}
