import { type Json, object, objects, string } from './json.ts';
import { toolTarget } from './tool-target.ts';
import type { Transcript } from './transcript.ts';

/** Reads the session updates of the Agent Client Protocol, which Kiro's stream also carries. */
export function sessionUpdateReader(transcript: Transcript, cwd: string): (update: Json) => void {
  /** Calls that were announced before their arguments were known. */
  const unshown = new Map<string, Json>();
  let messageId: unknown;

  function readTool(update: Json): void {
    const id = string(update.toolCallId);
    const over = update.status === 'completed' || update.status === 'failed';
    if (update.sessionUpdate === 'tool_call' || unshown.has(id)) {
      const call = { ...unshown.get(id), ...update };
      const target = toolTarget(call.rawInput, cwd);
      const place = toolTarget(objects(call.locations)[0], cwd);
      unshown.delete(id);
      if (target || over || call.status === 'in_progress') {
        transcript.tool(id, string(call.kind) || 'tool', target || place || string(call.title));
      } else {
        transcript.progress();
        transcript.startMessage();
        unshown.set(id, { kind: call.kind, title: call.title, locations: call.locations });
      }
    }
    if (over) transcript.toolResult(id, update.status === 'completed');
  }

  return (update) => {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.messageId && update.messageId !== messageId) transcript.startMessage();
        messageId = update.messageId;
        return transcript.sayMore(string(object(update.content).text));
      case 'user_message_chunk':
        return transcript.startMessage();
      case 'agent_thought_chunk':
        return transcript.progress();
      case 'tool_call':
      case 'tool_call_update':
        return readTool(update);
    }
  };
}
