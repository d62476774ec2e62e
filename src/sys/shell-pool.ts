// Forking Node takes longer than most git commands run, and a story needs a dozen. A waiting `sh` forks in no time.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { shellQuote } from '../core/text.ts';

export interface Request {
  words: readonly string[];
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
  input?: string | Uint8Array;
}

export interface Reply {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** Nothing that a command prints can be taken for this. */
const END = `end${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}`;
const TRAILER = new RegExp(`${END}(\\d{3})`);
/** Leaves out what a shell keeps for itself. */
const EXPORTABLE = /^(?!(?:BASH\w*|SHELLOPTS|E?UID|PPID|OPTIND|PWD)$)[A-Za-z_]\w*$/;

const idle: ChildProcessWithoutNullStreams[] = [];

function start(): ChildProcessWithoutNullStreams {
  // In a session of its own, a Ctrl+C meant for Ralph cannot cut a command off half-way. It ends when its stdin does.
  const shell = spawn('/bin/sh', [], { cwd: '/', env: {}, detached: true });
  shell.stdin.on('error', () => {});
  const retire = () => idle.includes(shell) && idle.splice(idle.indexOf(shell), 1);
  return shell.on('error', retire).on('exit', retire);
}

/** An idle shell must not keep Ralph alive. */
function keepAlive(shell: ChildProcessWithoutNullStreams, method: 'ref' | 'unref'): void {
  for (const handle of [shell, shell.stdin, shell.stdout, shell.stderr]) (handle as Socket)[method]();
}

const forPrintf = (bytes: Buffer): string =>
  bytes.toString('latin1').replace(/[^ -~]|\\/g, (char) => `\\0${char.charCodeAt(0).toString(8).padStart(3, '0')}`);

function scriptFor({ words, cwd, env, input }: Request): string {
  const variables = Object.entries(env).flatMap(([name, value]) =>
    EXPORTABLE.test(name) ? `${name}=${shellQuote(value)}` : [],
  );
  const command = `(cd -P ${shellQuote(cwd)} || exit 127; export ${variables.join(' ')}; exec ${words.map(shellQuote).join(' ')})`;
  const escaped = input === undefined ? undefined : forPrintf(Buffer.from(input));
  const fed =
    escaped === undefined ? `${command} </dev/null` : `printf %b ${shellQuote(escaped)} 2>/dev/null | ${command}`;
  return `${fed}; printf ${END}%03d $?; printf ${END}000 >&2\n`;
}

/** What comes before the trailer, and the number in it. Undefined where the shell ends first. */
function readToTrailer(stream: Readable): Promise<{ bytes: Buffer; code: number } | undefined> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let tail = '';
    const finish = (result?: { bytes: Buffer; code: number }) => {
      stream.off('data', onData).off('close', onClose);
      resolve(result);
    };
    const onClose = () => finish();
    function onData(chunk: Buffer): void {
      chunks.push(chunk);
      const text = tail + chunk.toString('latin1');
      const code = TRAILER.exec(text)?.[1];
      tail = text.slice(-2 * END.length);
      if (code === undefined) return;
      const all = Buffer.concat(chunks);
      finish({ bytes: all.subarray(0, all.lastIndexOf(END)), code: Number(code) });
    }
    stream.on('data', onData).on('close', onClose);
  });
}

/** The code is 127 where the command or the folder is missing. */
export async function runInShell(request: Request): Promise<Reply> {
  const shell = idle.pop() ?? start();
  keepAlive(shell, 'ref');
  const reading = Promise.all([readToTrailer(shell.stdout), readToTrailer(shell.stderr)]);
  shell.stdin.write(scriptFor(request));
  const [out, err] = await reading;
  if (!out || !err) return { code: -1, stdout: Buffer.alloc(0), stderr: 'It was killed.' };
  keepAlive(shell, 'unref');
  idle.push(shell);
  return { code: out.code, stdout: out.bytes, stderr: err.bytes.toString('utf8') };
}
