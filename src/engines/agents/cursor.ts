import { type Engine, option } from '../engine.ts';
import { type Json, number, object, objects, string, sum } from '../json.ts';
import { readResult } from '../message-stream.ts';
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

  listen: (transcript) => ({
    event(event) {
      transcript.identify(event.session_id);
      switch (event.type) {
        case 'assistant': {
          // Some builds send a message whole, and others in pieces.
          const blocks = objects(object(event.message).content);
          return transcript.sayMore(blocks.map((block) => string(block.text)).join(''));
        }
        case 'thinking':
          return transcript.progress();
        case 'tool_call':
          return readTool(transcript, event);
        case 'result': {
          const usage = object(event.usage);
          transcript.spend({
            inputTokens: sum(usage.inputTokens, usage.cacheReadTokens, usage.cacheWriteTokens),
            outputTokens: number(usage.outputTokens),
          });
          return event.is_error ? readResult(transcript, event) : transcript.finishWithin(string(event.result));
        }
      }
    },
  }),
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
