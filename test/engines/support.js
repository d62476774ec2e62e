import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { STORY_PROMISES, stanceOf } from '../../src/core/claim.ts';
import { HOUR, MINUTE } from '../../src/core/duration.ts';
import { shellQuote } from '../../src/core/text.ts';
import { runAgent } from '../../src/engines/index.ts';
import { scratchDir } from '../sys/support.js';

export const CLAIM = 'Story done.\n<promise>COMPLETE</promise>';
export const PROMPT = 'Do the story. When it is done, end with:\n<promise>COMPLETE</promise>\nGood luck.';
export const IDLE_MS = 20 * MINUTE;
export const TIMEOUT_MS = 2 * HOUR;

/** Shell that prints these lines. Anything but a string is printed as JSON. */
export const print = (...lines) =>
  `printf '%s\\n' ${lines.map((line) => shellQuote(typeof line === 'string' ? line : JSON.stringify(line))).join(' ')}`;

/** Shell that neither says more nor exits. */
export const HANG = 'echo HANGING; exec sleep 600';

/** Shell that is silent until the test calls `release`. */
export const AWAIT_RELEASE = 'echo HANGING; until [ -e go ]; do sleep 0.02; done; rm go';

export const claudeSays = (text, more) => ({
  type: 'assistant',
  message: { content: [{ type: 'text', text }] },
  ...more,
});
export const claudeEnds = (result) => ({ type: 'result', subtype: 'success', is_error: false, result });

/** The clock starts at `now` and runs as usual, but `pass` can make it jump. */
export function takeClock(now = Date.now()) {
  vi.useFakeTimers({ now, toFake: ['setTimeout', 'clearTimeout', 'performance', 'Date'], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

export const pass = (ms) => vi.advanceTimersByTime(ms);

export function executable(dir, name, script) {
  fs.writeFileSync(path.join(dir, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return path.join(dir, name);
}

/**
 * Starts an engine with `script`, in shell, standing in for its CLI. The script finds the prompt in the file `prompt`,
 * and can wait until Ralph has read a text with `until_read TEXT`.
 */
export function startAgent(name, script, { model, setup, ...call } = {}) {
  const cwd = scratchDir();
  const read = (file) => (fs.existsSync(path.join(cwd, file)) ? fs.readFileSync(path.join(cwd, file), 'utf8') : '');
  const prelude = [
    'echo $$ > pid; echo "$*" >> calls; cat > prompt',
    'until_read() { until grep -qF -- "$1" log; do sleep 0.02; done; }',
  ];
  const command = name === 'command' ? script : executable(cwd, 'cli', [...prelude, script].join('\n'));
  const activities = [];
  const abort = new AbortController();
  const done = runAgent(
    {
      engine: { name, model },
      prompt: PROMPT,
      cwd,
      env: {},
      timeoutMs: TIMEOUT_MS,
      idleTimeoutMs: IDLE_MS,
      logFile: path.join(cwd, 'log'),
      isConclusive: (message) => stanceOf(message, PROMPT, STORY_PROMISES) !== undefined,
      onActivity: (activity) => activities.push(activity),
      signal: abort.signal,
      ...call,
    },
    { command, ...setup },
  );
  onTestFinished(async () => {
    abort.abort();
    await done.catch(() => {});
  });
  return {
    cwd,
    read,
    activities,
    done,
    release: () => fs.writeFileSync(path.join(cwd, 'go'), ''),
    abort: () => abort.abort(),
    /** The arguments of each start. */
    calls: () => read('calls').trimEnd().split('\n'),
    /** Resolves once Ralph has read `text`, and so all that came before it. */
    async heard(text = 'HANGING') {
      while (!abort.signal.aborted && !read('log').includes(text))
        await new Promise((resolve) => setTimeout(resolve, 10));
    },
  };
}

export const run = (name, script, options) => startAgent(name, script, options).done;

export const toolsOf = (activities) =>
  activities
    .filter(({ kind }) => kind === 'tool')
    .map(({ id, target }) => [target, activities.find((each) => each.kind === 'tool-result' && each.id === id)?.ok]);
