// Pushes and fetches. Where git has no login of its own for the forge, it gets the token.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../../core/errors.ts';
import { clipMiddle, printable, shellQuote } from '../../core/text.ts';
import { Outage } from '../../forges/forge.ts';
import type { ExecResult } from '../../sys/exec.ts';
import { withheldTokens } from '../../sys/forge-tokens.ts';
import { withScratchDir } from '../../sys/scratch.ts';
import { mask } from '../../sys/secrets/mask.ts';
import type { Connection } from './connect.ts';

/** Git gave up before it had sent anything, or run a hook. */
const NO_CONNECTION = 128;
const LONGEST_FETCH_MS = 15 * 60_000;
const PASSING =
  /Could not resolve host|Failed to connect|Couldn't connect|Connection (?:refused|reset|closed)|timed out|Empty reply|unreachable|(?:error:|HTTP) (?:429|5\d\d)|hung up unexpectedly|Recv failure/i;

/** The other side has commits on the branch that are not here. */
export class Overtaken extends RalphError {}

async function transfer({ git, forge, head }: Connection, args: string[], isPush: boolean): Promise<ExecResult> {
  const { token } = forge;
  const site = token && head.site && new URL(head.site).origin;
  const run = (settings: string[], prompt?: string) =>
    git.try([...settings.flatMap((one) => ['-c', one]), ...args], {
      asUser: isPush,
      interactive: true,
      // A push may wait for a hook that runs the tests.
      timeoutMs: isPush ? undefined : LONGEST_FETCH_MS,
      env: { ...(isPush && withheldTokens()), GIT_TERMINAL_PROMPT: prompt, LANGUAGE: 'en' },
    });
  const own = await run([], site || process.env.RALPH_UNATTENDED ? '0' : process.env.GIT_TERMINAL_PROMPT);
  if (own.code !== NO_CONNECTION || !site || PASSING.test(own.stderr)) return own;
  // In a file, since hooks inherit the environment. The user's own helpers are left out, or they would store it.
  return withScratchDir((dir) => {
    const file = path.join(dir, 'login');
    fs.writeFileSync(file, `username=x-access-token\npassword=${token}\n`, { mode: 0o600 });
    return run(['credential.helper=', `credential.${site}.helper=!cat ${shellQuote(file)} #`], '0');
  });
}

function faultOf(what: string, { code, stdout, stderr }: ExecResult): RalphError {
  const message = `Could not ${what}:\n${clipMiddle(printable(mask(`${stdout}${stderr}`)).trim(), 2000)}`;
  // A hook's own output may have any words.
  const isPassing = stderr.split('\n').some((line) => /^(?:fatal|ssh|error: RPC)/.test(line) && PASSING.test(line));
  if (isPassing || code === -1) return new Outage(message);
  return new RalphError('git', message, { next: 'Mend what git names, then run `ralph pr` again.' });
}

/** This one branch, never by force, with the user's hooks and passphrase prompts. */
export async function push(connection: Connection, branch: string): Promise<void> {
  const { git, remote } = connection;
  const tracks = await git.ask(['config', `branch.${branch}.remote`]);
  const flags = ['--porcelain', '--no-follow-tags', ...(tracks ? [] : ['--set-upstream'])];
  const refs = `refs/heads/${branch}:refs/heads/${branch}`;
  const result = await transfer(connection, ['push', ...flags, '--', remote, refs], true);
  if (result.code === 0) return;
  if (!/^!\t.*\t\[rejected\]/m.test(result.stdout.toString('utf8')))
    throw faultOf(`push ${branch} to ${remote}`, result);
  throw new Overtaken('git', `${remote} has commits on ${branch} that are not here. Nothing was pushed.`, {
    next: `On ${branch}, fetch them with \`git pull --rebase ${shellQuote(remote)} ${shellQuote(branch)}\`, then run \`ralph pr\` again. If they have been merged already, delete the old branch on ${remote} instead.`,
  });
}

/** The tip of a branch, from where pushes go or from the forge's repository. Undefined where it has no such branch. */
export async function fetchBranch(connection: Connection, side: 'head' | 'base', branch: string) {
  const { git, remote, baseRemote } = connection;
  const name = side === 'base' ? baseRemote : undefined;
  const urlOf = (...flags: string[]) => git.text(['remote', 'get-url', ...flags, '--', remote]);
  const source = name ?? ((await urlOf('--push')) === (await urlOf()) ? remote : await urlOf('--push'));
  const ref = `refs/remotes/${name ?? remote}/${branch}`;
  const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
  const result = await transfer(connection, ['fetch', ...flags, '--', source, `+refs/heads/${branch}:${ref}`], false);
  if (result.code === 0) return git.resolve(ref);
  if (/couldn't find remote ref/.test(result.stderr)) return undefined;
  throw faultOf(`fetch ${branch}`, result);
}
