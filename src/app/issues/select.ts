// Which issues a run may take, and in which order.
import { usageError } from '../../core/errors.ts';
import type { NewStory, Story } from '../../core/plan.ts';
import type { RunOptions } from '../../core/settings.ts';
import { listOf } from '../../core/text.ts';
import { issueAt } from '../../forges/address.ts';
import type { Forge, Issue } from '../../forges/forge.ts';
import { doubtOf, trusted } from '../forge/posts.ts';
import { dependenciesIn, storyOf } from './story.ts';

export interface Asked extends Issue {
  /** Absent where the user has named it. */
  label?: string;
}

async function named(forge: Forge, number: number): Promise<Issue> {
  const issue = await forge.issue(number);
  if (!issue) throw usageError(`${forge.repo} has no issue #${number}.`, 'Check the number, and the remote.');
  if (issue.isPull) {
    throw usageError(
      `#${number} is a pull request, not an issue.`,
      'To have Ralph mend one, switch to its branch and run: ralph pr --follow',
    );
  }
  if (!issue.isOpen) throw usageError(`Issue #${number} is closed.`, `To have it done, reopen it: ${issue.url}`);
  return issue;
}

/** Those that are named come first, then the oldest. */
export async function askedIssues(forge: Forge, { issue = [], label = [] }: RunOptions): Promise<Asked[]> {
  const all: Asked[] = [];
  for (const number of issue) all.push(await named(forge, number));
  for (const name of label) {
    const found = await forge.issuesLabelled(name);
    all.push(...found.sort((a, b) => a.number - b.number).map((one) => ({ ...one, label: name })));
  }
  if (all.length > 0) return all.filter((one, at) => all.findIndex(({ number }) => number === one.number) === at);
  throw usageError(
    `No open issue of ${forge.repo} has the label ${listOf(
      label.map((name) => `"${name}"`),
      8,
      ' or ',
    )}.`,
    'Label one, or name it with --issue N.',
  );
}

/** Why nobody with write access has vouched for its text as it is now. */
async function doubtAbout(forge: Forge, issue: Asked): Promise<string | undefined> {
  if (issue.label === undefined || (await forge.isMaintainer(issue.author))) return undefined;
  const { by, mayHaveChanged } = await forge.labelling(issue, issue.label);
  const remedy = `Read it, then label it again or name it with --issue ${issue.number}`;
  const isVouched = await forge.isMaintainer(by);
  if (by && isVouched === undefined) return `${doubtOf(forge, by)} Or name it with --issue ${issue.number}`;
  if (!isVouched) return `nobody with write access wrote or labelled it. ${remedy}`;
  return mayHaveChanged
    ? `its author has no write access, and it may have changed since it was labelled. ${remedy}`
    : undefined;
}

/** Each after those that it depends on. `had` are the stories that the plan has. `leftOut` says why others are not taken. */
export async function storiesOf(forge: Forge, issues: readonly Asked[], had: readonly Story[]) {
  const leftOut: string[] = [];
  const due = new Map<number, { story: NewStory; needs: number[] }>();
  const taken: NewStory[] = [];
  const idsOf = (number: number) =>
    [...had, ...taken].flatMap(({ id, importedFrom = '' }) => (issueAt(importedFrom)?.number === number && id) || []);

  for (const issue of issues) {
    const doubt = await doubtAbout(forge, issue);
    if (doubt) {
      leftOut.push(`Left out #${issue.number}: ${doubt}.`);
      continue;
    }
    const comments = await trusted(forge, await forge.comments(issue.number));
    const story = storyOf(issue, comments);
    const needs: number[] = [];
    for (const number of new Set([...dependenciesIn(story.description ?? ''), ...(await forge.blockers(issue))]))
      if (number !== issue.number && (idsOf(number).length > 0 || (await forge.issue(number))?.isOpen))
        needs.push(number);
    due.set(issue.number, { story, needs });
  }

  const missing = (needs: number[]) => needs.filter((number) => idsOf(number).length === 0);
  for (;;) {
    const [number, next] = [...due].find(([, { needs }]) => missing(needs).length === 0) ?? [];
    if (!number || !next) break;
    const isFree = !had.some(({ id }) => id === next.story.id);
    taken.push({ ...next.story, id: isFree ? next.story.id : undefined, dependsOn: next.needs.flatMap(idsOf) });
    due.delete(number);
  }
  for (const [number, { needs }] of due) {
    const others = listOf(missing(needs).map((one) => `#${one}`));
    const why = missing(needs).every((one) => due.has(one))
      ? 'which cannot start either'
      : 'which is open and not in this run. Add it with --issue, or close it';
    leftOut.push(`Left out #${number}: it depends on ${others}, ${why}.`);
  }
  return { taken, leftOut };
}
