// The `stream-json` events of Claude Code, which Amp and Cursor also follow.
import type { Usage } from '../core/agent.ts';
import type { ErrorReport } from './failures.ts';
import { type Json, number, object, objects, string, sum } from './json.ts';
import type { Transcript } from './transcript.ts';

/** Reads `assistant` and `user` events. The text of a `user` event is the prompt or a tool's, and is left alone. */
export function readBlocks(transcript: Transcript, event: Json): void {
  for (const block of objects(object(event.message).content)) {
    if (event.type === 'user' && block.type === 'tool_result') {
      transcript.toolResult(string(block.tool_use_id), block.is_error !== true);
    } else if (event.type === 'assistant') {
      if (block.type === 'text') transcript.say(string(block.text));
      else if (block.type === 'tool_use') transcript.tool(string(block.id), string(block.name), block.input);
      else transcript.progress();
    }
  }
  // What a subagent says is a tool's output to the agent, and never its final message.
  if (event.parent_tool_use_id) transcript.startMessage();
}

/** An API failure has the subtype `success` too: only `is_error` tells. */
export function readResult(transcript: Transcript, result: Json, known: Partial<ErrorReport> = {}): void {
  const subtype = string(result.subtype);
  if (result.is_error !== true && !subtype.startsWith('error')) {
    transcript.finish(string(result.result) || undefined);
    return;
  }
  const errors = Array.isArray(result.errors) ? result.errors.map(string).join('\n') : '';
  // A turn that was cut short may carry the agent's last words as its result.
  const cutShort = subtype.startsWith('error') && result.result === transcript.message;
  const message = errors || string(result.error) || (cutShort ? '' : string(result.result)) || subtype;
  // The user's own cap on turns or cost, or an interrupt: no error of the provider's.
  const isLocal =
    subtype.startsWith('error_max') || message === subtype || /^aborted/.test(string(result.terminal_reason));
  transcript.fail({ ...known, message, kind: known.kind ?? (isLocal && !known.status ? 'crash' : undefined) });
}

export function tokensOf(value: unknown): Usage {
  const usage = object(value);
  return {
    inputTokens: sum(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens),
    outputTokens: number(usage.output_tokens),
  };
}
