import { RalphError, usageError } from '../core/errors.ts';
import { clip, oneLine } from '../core/text.ts';
import { type ExecResult, exec } from '../sys/exec.ts';
import { which } from '../sys/which.ts';

const PATIENCE_MS = 120_000;
const NOT_LOGGED_IN = 4;

export interface NewPullRequest {
  /** The branch as GitHub names it: `owner:branch` from a fork. */
  head: string;
  base?: string;
  title: string;
  body: string;
}

type Gh = (args: string[], input?: string) => Promise<ExecResult>;

export function findGh(cwd: string): Gh {
  const program = which('gh');
  if (!program) {
    throw usageError(
      "A pull request needs GitHub's gh, which is not installed. Nothing was pushed.",
      'Install it from https://cli.github.com, then run: gh auth login',
    );
  }
  const env = { GH_PROMPT_DISABLED: '1', GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined };
  return (args, input) => exec(program, args, { cwd, env, input, timeoutMs: PATIENCE_MS });
}

function fault(what: string, { code, stderr }: ExecResult): RalphError {
  const why = code === -1 ? 'it did not answer in time' : clip(oneLine(stderr), 500) || `it exited with ${code}`;
  const remedy = code === NOT_LOGGED_IN ? 'Log in with `gh auth login`' : 'Mend what gh names';
  return new RalphError('failed', `The branch is pushed, but gh could not ${what}: ${why}`, {
    next: `${remedy}, then run \`ralph pr\` again.`,
  });
}

const lastUrl = (text: string): string | undefined => text.match(/https?:\/\/[!-~]+/g)?.at(-1);

export async function createDraft(gh: Gh, request: NewPullRequest): Promise<{ url: string; existed: boolean }> {
  const { head, base, title, body } = request;
  const args = ['pr', 'create', '--draft', '--head', head, ...(base ? ['--base', base] : []), '--title', title];
  const result = await gh([...args, '--body-file', '-'], body);
  if (result.code === 0) return { url: lastUrl(result.stdout.toString('utf8')) ?? '', existed: false };
  const url = /already exists:\s+(https?:\/\/[!-~]+)/.exec(result.stderr)?.[1];
  if (!url) throw fault('open the pull request', result);
  return { url, existed: true };
}

export async function readBody(gh: Gh, url: string): Promise<string> {
  const result = await gh(['pr', 'view', url, '--json', 'body']);
  if (result.code !== 0) throw fault(`read ${url}`, result);
  return (JSON.parse(result.stdout.toString('utf8')) as { body: string }).body;
}

/** Not `gh pr edit`, which in the versions that distributions ship also queries the retired classic projects. */
export async function writeBody(gh: Gh, url: string, body: string): Promise<void> {
  const { host, pathname } = new URL(url);
  const endpoint = `repos${pathname.replace(/\/pull(?=\/\d+$)/, '/pulls')}`;
  const args = ['api', endpoint, '--hostname', host, '--method', 'PATCH', '--input', '-'];
  const result = await gh(args, JSON.stringify({ body }));
  if (result.code !== 0) throw fault(`update ${url}`, result);
}
