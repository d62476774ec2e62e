import type { Listener } from './engine.ts';
import { eventLines } from './event-lines.ts';
import { parseObject } from './json.ts';
import type { Transcript } from './transcript.ts';

const MAX_STDERR_LINE = 4096;
const KEPT_STDERR_LINES = 30;
/** The two pipes are read in no fixed order, so a line this much older than the model's last word may be newer. */
const PIPE_SKEW_MS = 500;
const FRAME = /^\s+at \S/;

/** Hands a process's two streams to an engine's listener. */
export function outputReader(listener: Listener, transcript: Transcript, onOutput: () => void) {
  const recent: { line: string; at: number }[] = [];
  const stdout = eventLines((line) => {
    const event = parseObject(line);
    if (event) listener.event?.(event, line);
    else listener.line?.(line);
  });
  const stderr = eventLines((whole) => {
    const line = whole.slice(0, MAX_STDERR_LINE);
    listener.stderrLine?.(line);
    // One frame is enough to show that there was a stack trace.
    if (line.trim() === '' || (FRAME.test(line) && FRAME.test(recent.at(-1)?.line ?? ''))) return;
    if (recent.push({ line, at: performance.now() }) > KEPT_STDERR_LINES) recent.shift();
  });
  return {
    stdout(chunk: Buffer) {
      onOutput();
      if (listener.stdout) listener.stdout(chunk);
      else stdout.push(chunk);
    },
    stderr(chunk: Buffer) {
      onOutput();
      stderr.push(chunk);
    },
    /** Returns the end of stderr, without what the model has since recovered from. */
    end(): string {
      stdout.end();
      stderr.end();
      const since = transcript.progressedAt - PIPE_SKEW_MS;
      return recent.flatMap(({ line, at }) => (at >= since ? [line] : [])).join('\n');
    },
  };
}
