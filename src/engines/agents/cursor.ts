import { type Engine, option } from '../engine.ts';
import { type Json, number, object, string, sum } from '../json.ts';
import { readBlocks, readResult } from '../message-stream.ts';
import type { Transcript } from '../transcript.ts';

export const cursor: Engine = {
  name: 'cursor',
  executable: 'cursor-agent',
  installHint: 'Install the Cursor CLI, cursor-agent: https://cursor.com/cli',
  loginHint: 'Log in with `cursor-agent login`, or set CURSOR_API_KEY.',
  stateDirs: ['.cursor', '.config/cursor', '.local/share/cursor-agent'],
  readsAgentsFile: () => true,

  args: ({ model, resume, extra }) => [
    ...['-p', '--output-format', 'stream-json', '--force', '--trust'],
    ...option('--model', model),
    ...option('--resume', resume),
    ...extra,
  ],

  listen(transcript) {
    let spoke = false;
    return {
      event(event) {
        transcript.identify(event.session_id);
        spoke ||= event.type === 'assistant';
        if (event.type === 'tool_call') readTool(transcript, event);
        else if (event.type === 'thinking') transcript.progress();
        else if (event.type === 'result') {
          const usage = object(event.usage);
          transcript.spend({
            inputTokens: sum(usage.inputTokens, usage.cacheReadTokens, usage.cacheWriteTokens),
            outputTokens: number(usage.outputTokens),
          });
          // Its `result` is every message of the turn run together, and not just the last.
          readResult(transcript, spoke && !event.is_error ? { ...event, result: '' } : event);
        } else readBlocks(transcript, event);
      },
    };
  },
};

/** A call looks like `{ readToolCall: { args, result: { success } } }`. */
function readTool(transcript: Transcript, event: Json): void {
  const entries = Object.entries(object(event.tool_call));
  const [key = 'tool', value] = entries.find(([name]) => /ToolCall$|^function$/.test(name)) ?? [];
  const call = object(value);
  const id = string(event.call_id);
  if (event.subtype === 'started') transcript.tool(id, string(call.name) || key.replace(/ToolCall$/, ''), call.args);
  if (event.subtype === 'completed') transcript.toolResult(id, !call.result || 'success' in object(call.result));
}
