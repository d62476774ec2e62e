import { type Engine, option } from '../engine.ts';
import { type Json, number, object, objects, string, sum } from '../json.ts';

export const pi: Engine = {
  name: 'pi',
  executable: 'pi',
  installHint: 'Install pi: npm install -g @earendil-works/pi-coding-agent',
  loginHint: "Start `pi` and use /login, or set your provider's API key.",
  reportsCost: true,
  stateDirs: ['.pi'],
  readsAgentsFile: () => true,

  args: ({ model, resume, extra }) => [
    ...['-p', '--mode', 'json'],
    ...option('--model', model),
    ...option('--session', resume),
    ...extra,
  ],

  listen(transcript) {
    let awaitingModel = false;

    // pi exits 0 whatever happened: only the last message's `stopReason` tells.
    function readMessage(message: Json): void {
      const usage = object(message.usage);
      transcript.spend({
        inputTokens: sum(usage.input, usage.cacheRead, usage.cacheWrite),
        outputTokens: number(usage.output),
        costUsd: number(object(usage.cost).total),
      });
      if (message.stopReason === 'error' || message.stopReason === 'aborted') {
        transcript.fail({ message: string(message.errorMessage) });
        return;
      }
      const texts = objects(message.content).filter((block) => block.type === 'text');
      transcript.say(texts.map((block) => string(block.text)).join('\n'));
      if (message.stopReason !== 'toolUse') transcript.finish();
    }

    return {
      event(event) {
        const message = object(event.message);
        if (message.role === 'assistant') awaitingModel = false;
        switch (event.type) {
          case 'session':
            return transcript.identify(event.id);
          case 'turn_start':
            awaitingModel = true;
            return;
          case 'message_update':
            return transcript.progress();
          case 'message_end':
            return message.role === 'assistant' ? readMessage(message) : undefined;
          case 'tool_execution_start':
            return transcript.tool(string(event.toolCallId), string(event.toolName), event.args);
          case 'tool_execution_end':
            return transcript.toolResult(string(event.toolCallId), event.isError !== true);
          case 'auto_retry_start':
            return transcript.retry({ message: string(event.errorMessage) }, number(event.delayMs));
        }
      },
      close({ stopped }) {
        // It sleeps through a long retry-after without a word, also in the middle of a story.
        if (stopped === 'idle' && awaitingModel && !transcript.trouble) {
          transcript.fail({
            kind: 'outage',
            message: 'pi got no answer from the model. It may be waiting out a limit.',
          });
        }
      },
    };
  },
};
