import os from 'node:os';
import path from 'node:path';
import { type Engine, option, unlessGiven } from '../engine.ts';
import { type Json, number, object, objectIn, objects, string } from '../json.ts';
import { projectPath } from '../tool-target.ts';

export const codex: Engine = {
  name: 'codex',
  executable: 'codex',
  installHint: 'Install Codex: npm install -g @openai/codex',
  loginHint: 'Log in with `codex login`, or set the API key that its provider needs.',
  stateDirs: ['.codex'],
  readsAgentsFile: (hasFile) => !hasFile('AGENTS.override.md'),
  // It exits 1 also where a custom provider's key would work.
  loginCheck: { args: ['login', 'status'], read: ({ code }) => code === 0 || undefined },
  subscription: {
    keys: ['CODEX_API_KEY'],
    isStored: ({ CODEX_HOME, HOME = os.homedir() }) =>
      Boolean(objectIn(path.join(CODEX_HOME || path.join(HOME, '.codex'), 'auth.json')).tokens),
  },

  args: ({ model, resume, extra }) => [
    ...['exec', '--json'],
    ...unlessGiven(extra, ['--sandbox', '-s'], ['--dangerously-bypass-approvals-and-sandbox']),
    ...option('--model', model),
    ...extra,
    ...option('resume', resume),
    '-',
  ],

  listen(transcript, call) {
    const running = new Set<string>();

    function readItem(item: Json, completed: boolean): void {
      const id = string(item.id);
      const tool = toolOf(item, call.cwd);
      if (tool) {
        if (!running.delete(id)) transcript.tool(id, tool.name, tool.input);
        if (completed) transcript.toolResult(id, item.status !== 'failed' && item.status !== 'declined');
        else running.add(id);
      } else if (item.type === 'agent_message' && completed) transcript.say(string(item.text));
      else if (item.type === 'reasoning') transcript.progress();
    }

    return {
      event(event) {
        switch (event.type) {
          case 'thread.started':
            return transcript.identify(event.thread_id);
          case 'item.started':
          case 'item.completed':
            return readItem(object(event.item), event.type === 'item.completed');
          case 'error': {
            const message = string(event.message);
            return message.startsWith('Reconnecting') ? transcript.retry({ message }) : transcript.fail({ message });
          }
          case 'turn.failed':
            return transcript.fail({ message: string(object(event.error).message) });
          case 'turn.completed': {
            const usage = object(event.usage);
            // After a resume the figures cover the earlier calls too, and this call's share cannot be told.
            if (!call.resume) {
              transcript.spend({ inputTokens: number(usage.input_tokens), outputTokens: number(usage.output_tokens) });
            }
            return transcript.finish();
          }
        }
      },
    };
  },
};

function toolOf(item: Json, cwd: string): { name: string; input: unknown } | undefined {
  switch (item.type) {
    case 'command_execution':
      return { name: 'shell', input: string(item.command).replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, '$2') };
    case 'file_change': {
      const files = objects(item.changes).map((change) => projectPath(string(change.path), cwd));
      return { name: 'edit', input: files.join(', ') };
    }
    case 'mcp_tool_call':
      return { name: `${string(item.server)}.${string(item.tool)}`, input: item.arguments };
    case 'web_search':
      return { name: 'search', input: item };
    default:
      return undefined;
  }
}
