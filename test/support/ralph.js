import { spawn } from 'node:child_process';
import { RALPH } from './basics.js';

/**
 * Starts the built command. `seen` grows as it prints, with both streams together in `out`. `ended` gives the exit
 * code, or else the signal. Without `input`, stdin is /dev/null.
 */
export function startRalph(args, { cwd, env, input, node = [] }) {
  const stdio = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
  const child = spawn(process.execPath, [...node, RALPH, ...args], { cwd, env, stdio });
  child.stdin?.on('error', () => {}).end(input);
  const seen = { stdout: '', stderr: '', out: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      seen[stream] += text;
      seen.out += text;
    });
  }
  const ended = new Promise((resolve) => child.on('close', (code, signal) => resolve(code ?? signal)));
  return { child, seen, ended };
}

/** Resolves to `{ code, stdout, stderr }`. Until then, `.child` is the process and `.printed()` its stdout so far. */
export function resultOf({ child, seen, ended }) {
  const result = ended.then((code) => ({ code, stdout: seen.stdout, stderr: seen.stderr }));
  return Object.assign(result, { child, printed: () => seen.stdout });
}
