// One look at the pull request, and all that follows from it.
import path from 'node:path';
import { REJECTED_TRAILER, STORY_TRAILER } from '../../core/commit-message.ts';
import { code } from '../../core/markdown.ts';
import { plural } from '../../core/text.ts';
import type { Check, Comment } from '../../forges/forge.ts';
import { unless } from '../../forges/rest.ts';
import { commitsIn } from '../../git/history.ts';
import { branchRef } from '../../git/refs.ts';
import { issuePlansIn } from '../../plan-store/choose.ts';
import { readPlanFile } from '../../plan-store/plans.ts';
import { doubtOf, keysOf, post, trusted } from '../forge/posts.ts';
import { Overtaken, push } from '../forge/transfer.ts';
import { talk } from '../issues/talk.ts';
import { describe, refresh } from '../pr/index.ts';
import { overview } from '../views/overview.ts';
import { answer } from './answer.ts';
import { fix, runOnBranch } from './fix.ts';
import type { Following } from './following.ts';
import { catchUp, mendConflict } from './merge.ts';
import { keyFor, type Reply, settle } from './record.ts';
import { requestFor, requestsIn } from './requests.ts';

const MOST_PUSHES = 5;
const MOST_REFUSALS = 3;

async function commentsOn({ forge, pull, say, isFirst }: Following): Promise<Comment[]> {
  const all = [...(await forge.comments(pull.number)), ...(await forge.reviews(pull.number))];
  const kept = await trusted(forge, all);
  for (const { author, body } of all.filter((one) => !kept.includes(one))) {
    if (!author || !body.trim() || !isFirst(`stranger ${author}`)) continue;
    if ((await forge.isMaintainer(author)) === undefined) say('warning', doubtOf(forge, author));
    else say('quiet', `Ignoring ${author}, who has no write access.`);
  }
  return kept;
}

const answeredIn = (comments: readonly Comment[]) => comments.flatMap((one) => keysOf(one) ?? []);

/** False once the pull request is merged or closed. */
async function isOpen(following: Following): Promise<boolean> {
  following.pull = await following.forge.pull(following.pull.number);
  return following.pull.state === 'open';
}

async function pushPastOthers(following: Following): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await push(following, following.branch);
    } catch (error) {
      if (!(error instanceof Overtaken) || tries === MOST_PUSHES) throw error;
      await catchUp(following);
    }
  }
}

/** A thread that has been deleted, or whose line is gone, must not hold up all that comes after. */
async function send({ forge, pull, record }: Following, reply: Reply): Promise<void> {
  const { keys, text, thread, refusals = 0 } = reply;
  if (thread && refusals < MOST_REFUSALS) {
    try {
      return await forge.comment(pull.number, post(keys, text), thread);
    } catch (error) {
      reply.refusals = refusals + 1;
      record.save();
      unless(404, 422)(error);
    }
  }
  await forge.comment(pull.number, post(keys, thread ? `About ${code(thread.path)}: ${text}` : text));
}

/** Pushes, refreshes the report, and then replies, so that a reply names no commit that the forge lacks. */
async function deliver(following: Following): Promise<boolean> {
  const { project, forge, record, branch, remote, say } = following;
  if (!record.isUnpushed && record.replies.length === 0) return true;
  if (!(await isOpen(following))) return false;
  const { number, base } = following.pull;
  if (record.isUnpushed) {
    await pushPastOthers(following);
    const proposal = await describe(project, { remote, base }, branch);
    await refresh(following, await forge.pull(number), proposal);
    record.isUnpushed = false;
    record.save();
    say('good', `Pushed ${branch}, and refreshed the report.`);
  }
  // A reply may have arrived though its answer was lost.
  const posted = record.replies.length > 0 ? answeredIn(await commentsOn(following)) : [];
  for (const reply of [...record.replies]) {
    if (!posted.includes(reply.keys[0] ?? '')) await send(following, reply);
    record.replies.shift();
    record.save();
    say('good', `Replied on ${following.pull.url}`);
  }
  return true;
}

/** The replies tell a fresh clone what has been dealt with. */
const handledBy = ({ record }: Following, comments: readonly Comment[]) =>
  new Set([...record.handled, ...answeredIn(comments)]);

/** The step before may have taken long, and people edit, delete and resolve meanwhile. */
async function takeNextComment(following: Following): Promise<void> {
  const { record, say } = following;
  await catchUp(following);
  const comments = await commentsOn(following);
  const [request] = requestsIn(comments, handledBy(following, comments));
  if (!request) return;
  const { keys, thread, url, intent } = request;
  say('title', `${intent === 'question' ? 'A question' : 'A request'}: ${url}`);
  const isAsked = intent === 'question' && record.underWay?.key !== keys[0];
  const outcome = (isAsked && (await answer(following, request))) || (await fix(following, request));
  const lead = thread || !url ? '' : `On [this comment](${encodeURI(url)}): `;
  // An outage here must not cost the outcome.
  const now = await commentsOn(following).catch(() => comments);
  const textIn = (all: Comment[], key: string) => all.find(({ id }) => id === key)?.body;
  // One that has been edited under the agent's hands stays due.
  const dealtWith = keys.map((key) => {
    const [before = '', after = before] = [textIn(comments, key), textIn(now, key)];
    return after === before ? key : keyFor('edited', key, before);
  });
  settle(record, { keys: [...dealtWith, ...(outcome.keys ?? [])], text: lead + outcome.text, thread });
}

async function takeCheck(following: Following, check: Check, key: string): Promise<void> {
  const { record, agents, say } = following;
  const [name, counter] = [code(check.name), `check ${check.name}`];
  const [tries, most] = [record.tries[counter] ?? 0, agents.settings.maxAttempts];
  if (tries > most) return;
  if (tries < most) say('title', `A failed check: ${check.name}`);
  const text =
    tries < most
      ? `The check ${name} failed. ${(await fix(following, await requestFor(check, key))).text}`
      : `The check ${name} still fails after ${plural(tries, 'attempt')}, so Ralph gives up on it until it has passed again. It needs you.`;
  record.tries[counter] = tries + 1;
  settle(record, { keys: [key], text });
}

/** A story of this branch that was blocked goes on once its issue has the answer. */
async function takeAnswers(following: Following): Promise<void> {
  const { project, forge, branch, record, say, isFirst } = following;
  const warn = (text: string) => isFirst(text) && say('warning', text);
  for (const file of issuePlansIn(project)) {
    const [plan, prd] = [await readPlanFile(project, file), path.resolve(project.root, file)];
    if (plan.branchName !== branch) continue;
    for (const text of await talk(project, forge, plan, { onlyBlocked: true, warn })) say('info', text);
    const { stories } = await overview(project, { prd });
    const answers = stories.flatMap(({ messages = [] }) =>
      messages.filter(({ stage, question }) => stage === 'new' && question),
    );
    // Its story may have to wait for another, and the answer then stays new.
    const key = keyFor('answers', ...answers.map(({ text }) => text));
    if (answers.length === 0 || record.handled.includes(key)) continue;
    record.isUnpushed = true;
    record.save();
    const { halt } = await runOnBranch(following, { prd });
    if (halt) throw halt;
    record.handled.push(key);
    record.save();
  }
}

/** As from a second run, or `ralph story reject`. The user's own commits are theirs to push. */
async function hasNewWork({ git, branch }: Following, pushed: string): Promise<boolean> {
  const isRalphs = [STORY_TRAILER, REJECTED_TRAILER].map((trailer) => `--grep=^${trailer}: `);
  return (await commitsIn(git, [branchRef(branch), `^${pushed}`], ...isRalphs)).length > 0;
}

/** False once the pull request is merged or closed. */
export async function round(following: Following): Promise<boolean> {
  const { forge, record } = following;
  if (!(await isOpen(following))) return false;
  const pushed = await catchUp(following);
  if (pushed && (await hasNewWork(following, pushed))) record.isUnpushed = true;
  if (!(await deliver(following))) return false;
  const comments = await commentsOn(following);
  const handled = handledBy(following, comments);
  const checks = pushed ? await forge.checks(pushed) : [];
  for (const { name, state } of checks) {
    if (state !== 'passed' || !record.tries[`check ${name}`]) continue;
    delete record.tries[`check ${name}`];
    record.save();
  }
  const failed = checks
    .filter(({ state }) => state === 'failed')
    .map((check) => ({ check, key: keyFor('check', pushed ?? '', check.name) }));
  const steps = [
    () => mendConflict(following),
    ...requestsIn(comments, handled).map(() => () => takeNextComment(following)),
    ...failed.flatMap(({ check, key }) => (handled.has(key) ? [] : () => takeCheck(following, check, key))),
    () => takeAnswers(following),
  ];
  for (const step of steps) {
    await step();
    if (!(await deliver(following))) return false;
  }
  return true;
}
