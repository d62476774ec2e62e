import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { processTable } from '../../src/sys/processes.ts';
import { tempDir } from '../support/basics.js';

export const isAlive = (pid) => processTable.get(pid) !== undefined;

export function scratchDir(parent) {
  const dir = tempDir(parent);
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Makes a script that runs in a process of its own. Its imports are relative to src/. */
export function bundleScript(contents, dir = scratchDir()) {
  const outfile = path.join(dir, 'script.mjs');
  const resolveDir = path.join(import.meta.dirname, '../../src');
  buildSync({ stdin: { contents, resolveDir }, outfile, bundle: true, platform: 'node', format: 'esm' });
  return outfile;
}

/** Starts a process that ends with the test. `line()` gives the next thing that it prints. */
export function startProcess(command, args, options) {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'], ...options });
  onTestFinished(() => child.kill('SIGKILL'));
  const output = child.stdout.setEncoding('utf8').iterator();
  return Object.assign(child, { exited: once(child, 'exit'), line: async () => (await output.next()).value?.trim() });
}
