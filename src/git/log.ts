import { CHECK_TRAILER } from '../core/browser.ts';
import { REJECTED_TRAILER, STORY_TRAILER } from '../core/commit-message.ts';
import type { Git } from './git.ts';

export interface Logged {
  commit: string;
  subject: string;
  story?: string;
  run?: string;
  /** The gates that its message lists, such as `lint=pass test=red`. */
  gates?: string;
  /** The story that it reverts. */
  rejected?: string;
}

const TRAILERS = [STORY_TRAILER, 'Ralph-Run', 'Ralph-Gates', REJECTED_TRAILER];

/** The commits that Ralph made among those that `revisions` select, newest first. */
export async function ralphCommits(git: Git, revisions: readonly string[]): Promise<Logged[]> {
  const format = ['%H', '%s', ...TRAILERS.map((key) => `%(trailers:key=${key},valueonly,unfold,separator=%x20)`)].join(
    '%x01',
  );
  const records = await git.fields(['log', '-z', `--format=${format}`, '--grep=^Ralph-', ...revisions, '--']);
  return records.map((record) => {
    const [commit = '', subject = '', ...trailers] = record.split('\x01');
    const [story, run, gates, rejected] = trailers.map((value) => value || undefined);
    return { commit, subject, story, run, gates, rejected };
  });
}

/** On any line of a message, as a squashed merge has the trailers in its body. */
export async function browserChecksIn(git: Git, commit: string): Promise<string[]> {
  const lines = await git.lines(['log', '--format=%B', `--grep=${CHECK_TRAILER}: `, commit, '--']);
  return [...new Set(lines.flatMap((line) => new RegExp(`^ *${CHECK_TRAILER}: (.+)`).exec(line)?.[1]?.trim() ?? []))];
}

/** The latest subjects that people have written, and not Ralph, git or a bot. */
export async function recentSubjects(git: Git): Promise<string[]> {
  const args = ['log', '--no-merges', '--invert-grep', '--grep=^Ralph-', '--max-count=50', '--encoding=UTF-8'];
  const lines = (await git.ask([...args, '--format=%an%x00%s', 'HEAD', '--']))?.split('\n') ?? [];
  return lines.flatMap((line) => {
    const [author = '', subject] = line.split('\0');
    return subject && !author.endsWith('[bot]') && !/^(?:Revert "|\w+! |v?\d+\.\d)/.test(subject) ? subject : [];
  });
}
