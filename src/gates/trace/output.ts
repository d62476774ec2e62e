import { posix } from 'node:path';
import { locate, moveTo, ROOT, type Scope, type Tracer } from './scope.ts';
import { languageOf } from './scripts.ts';
import { UNKNOWN, type Value } from './values.ts';

const MAX_FILE = 10_000;

/** A script's text is given as the command that runs it, so that `cat gate.sh | sh` protects the file. */
export function contentOf(word: string, scope: Scope, tracer: Tracer): string {
  const texts = tracer.match(locate(scope, word) ?? '').map((path) => {
    const text = tracer.read(path) ?? UNKNOWN;
    return languageOf(path, tracer) ? `. '${ROOT}/${path}'` : text.length > MAX_FILE ? UNKNOWN : text.trim();
  });
  return texts.join('\n');
}

/** Patterns that cover what `find` finds. */
export function foundBy(args: string[]): string[] {
  const end = args.findIndex((arg) => /^(-[a-z]|[(!])/.test(arg));
  const folders = end === 0 ? ['.'] : args.slice(0, end < 0 ? undefined : end);
  const names = args.filter((_, at) => args[at - 1] === '-name' && !/^(!|-not)$/.test(args[at - 2] ?? ''));
  const wanted = names.length === 0 || args.includes('-prune') ? ['*'] : names;
  return folders.flatMap((dir) => wanted.map((name) => `${dir}/${UNKNOWN}/${name.replace(/\?|\[.*\]/g, '*')}`));
}

/** What the commands that scripts use to compute a path would print. */
export function outputOf([name = '', ...args]: string[], scope: Scope, tracer: Tracer): Value {
  const program = posix.basename(name);
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const [first = '', ...others] = operands;
  if (program === 'echo') return [args.slice(Math.max(0, args.indexOf(first))).join(' ')];
  if (program === 'printf') {
    const format = first.replace(/\\[n0]/g, '\n');
    if (format.split('%').length === 2) return [others.map((text) => format.replace(/%\w/, () => text)).join('')];
    return [format.replace(/%\w/g, () => others.shift() ?? '')];
  }
  if (program === 'dirname') return [posix.dirname(first.replace(/^\uE000$/, '$&/$&'))];
  if (program === 'basename') return [posix.basename(first, others[0])];
  if (/^(pwd|realpath|readlink)$/.test(program)) return [moveTo(scope, first).cwd];
  if (program === 'mktemp') return ['/tmp/file'];
  if (program === 'which' || (program === 'command' && args[0] === '-v')) return [first];
  if (program === 'find') return [foundBy(args).join('\n')];
  if (program === 'ls')
    return [operands.map((each) => tracer.list(locate(scope, each) ?? '').join('\n') || each).join('\n') || '*'];
  if (program === 'git' && args.includes('--show-toplevel')) return [ROOT];
  if (program === 'git' && first === 'ls-files')
    return [others.join('\n').replace(/\*|(?<=\/)$/gm, UNKNOWN) || UNKNOWN];
  if (program === 'cat' && first) return [operands.map((each) => contentOf(each, scope, tracer)).join('\n')];
  // A filter prints at most what it reads.
  return (/^(cat|sort|uniq|head|tail|tee|grep)$/.test(program) && scope.input) || [UNKNOWN];
}
