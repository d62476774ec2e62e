// While a story is open, its issue is where its question is asked and answered.
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { digestOf } from '../../core/identity.ts';
import type { Story } from '../../core/plan.ts';
import type { StoryRecord } from '../../core/state.ts';
import { oneLine } from '../../core/text.ts';
import { isSameName, issueAt } from '../../forges/address.ts';
import type { Comment, Forge, Issue } from '../../forges/forge.ts';
import { doubtsAbout, keysOf, post, quoted, trusted } from '../forge/posts.ts';
import { steer } from '../steering/steer.ts';
import { overview } from '../views/overview.ts';
import { sourceOf, visible, wordsOf } from './story.ts';

const INVITATION =
  'Reply here. A reply from someone with write access is the answer, which the run takes at once, or else the next one does.';

/** What the story's agents have not been told. Only a maintainer's own issue is read again. */
async function newsOf(forge: Forge, issue: Issue, record: StoryRecord, story: Story | undefined) {
  const all = await forge.comments(issue.number);
  const said = await trusted(forge, all);
  const told = oneLine([story?.description, ...(record.messages ?? []).map(({ text }) => text)].join(' '));
  // By its words too, since an edit may add the answer.
  const isTold = (one: Comment) => told.includes(sourceOf(one)) && told.includes(oneLine(visible(one.body)));
  const news = said.filter((one) => !keysOf(one) && !isTold(one)).map(wordsOf);
  const body = visible(issue.body);
  if (!told.includes(oneLine(body)) && (await forge.isMaintainer(issue.author)))
    news.unshift(`The issue has been edited, and now reads:\n${body}`);
  const unanswered = said.slice(said.findLastIndex((one) => !keysOf(one)) + 1);
  return { news, asked: unanswered.flatMap((one) => keysOf(one) ?? []), doubts: await doubtsAbout(forge, all) };
}

/**
 * Passes on what maintainers have said since, posts the questions that are open, and skips the stories of closed issues.
 * It is safe to repeat. `plan` is the plan as Ralph wrote it, since an agent may have the file. Returns what it has done.
 */
export async function talk(
  project: Project,
  forge: Forge,
  plan: { file: string; stories: readonly Story[] },
  { onlyBlocked, warn }: { onlyBlocked?: boolean; warn?(text: string): void } = {},
): Promise<string[]> {
  const prd = path.resolve(project.root, plan.file);
  const done: string[] = [];
  for (const record of (await overview(project, { prd })).stories) {
    const { id, question, importedFrom = '' } = record;
    const { repo, number = 0 } = issueAt(importedFrom) ?? {};
    if (record.state !== 'open' || record.skipped || !isSameName(repo, forge.repo) || (onlyBlocked && !question))
      continue;
    const issue = await forge.issue(number);
    if (!issue?.isOpen) {
      await steer(project, { kind: 'skip', story: id }, { prd });
      done.push(`Skipped ${id}, as #${number} is closed.`);
      continue;
    }
    const story = plan.stories.find((one) => one.importedFrom === importedFrom);
    const { news, asked, doubts } = await newsOf(forge, issue, record, story);
    for (const text of doubts) warn?.(text);
    const key = `question-${digestOf({ description: question, criteria: [] })}`;
    if (news.length > 0) {
      await steer(project, { kind: 'retry', story: id, note: news.join('\n\n'), source: 'outside' }, { prd });
      done.push(question ? `Took the answer on #${number}.` : `Passed on what is new on #${number}.`);
    } else if (question && !asked.includes(key)) {
      await forge.comment(
        number,
        post([key], `Ralph needs an answer to go on:\n\n${quoted(question)}\n\n${INVITATION}`),
      );
      done.push(`Asked on ${issue.url}`);
    }
  }
  return done;
}
