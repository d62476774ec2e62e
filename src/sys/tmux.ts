import { exec } from './exec.ts';

const PATIENCE_MS = 5000;
const MOST_NAMESAKES = 50;

const tmux = (args: readonly string[]) => exec('tmux', args, { cwd: '/', timeoutMs: PATIENCE_MS });

/** With `=`, tmux takes the name exactly, and not as the start of another session's. */
const exactly = (session: string): string => `=${session}:`;

/** tmux rewrites or misreads many other characters in a name. */
const sessionName = (wanted: string): string =>
  wanted
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w-]+/g, '-')
    .slice(0, 60)
    .replace(/-+$/, '');

/**
 * Runs `command` in a new session that ends with it, and returns the session's name: `wanted`, with a number where
 * that is taken. Undefined where tmux is missing or does not work.
 */
export async function startSession(wanted: string, command: readonly string[]): Promise<string | undefined> {
  for (let count = 1; count <= MOST_NAMESAKES; count++) {
    const name = sessionName(wanted) + (count > 1 ? `-${count}` : '');
    const result = await tmux([
      ...['new-session', '-d', '-s', name, ...command],
      // Whatever the user's own settings say.
      ...[';', 'set-option', '-q', '-t', exactly(name), 'destroy-unattached', 'off'],
      ...[';', 'set-option', '-q', '-w', '-t', exactly(name), 'remain-on-exit', 'off'],
    ]).catch(() => undefined);
    if (result?.code === 0) return name;
    if (!result?.stderr.includes('duplicate session')) break;
  }
  return undefined;
}

/** All the text that a session has shown. */
export async function readSession(session: string): Promise<string> {
  const { stdout } = await tmux(['capture-pane', '-p', '-J', '-S', '-', '-t', exactly(session)]);
  return stdout.toString('utf8').replace(/ +$/gm, '');
}
