import type { AnyMessage } from '@agentclientprotocol/sdk';
import type { Engine } from '../engine.ts';
import { number, object } from '../json.ts';
import { sessionUpdateReader } from '../session-updates.ts';

/** Any agent that speaks the Agent Client Protocol on its stdin and stdout. */
export const acp: Engine = {
  name: 'acp',
  executable: '',
  installHint:
    'Name the agent with --engine-command, or in the config: engines: { acp: { command: gemini, args: [--acp] } }',
  loginHint: 'Start the agent by itself once, and log in there.',
  reportsCost: true,
  stateDirs: [],
  readsAgentsFile: () => false,
  args: ({ extra }) => extra,

  listen(transcript, call, setup) {
    const readUpdate = sessionUpdateReader(transcript, call.cwd);
    let incoming: ReadableStreamDefaultController<AnyMessage> | undefined;
    const readable = new ReadableStream<AnyMessage>({
      start(controller) {
        incoming = controller;
      },
      cancel() {
        incoming = undefined;
      },
    });
    /** Until then, updates are the replay of a resumed conversation. */
    let prompted = false;
    /** The conversation's running total. Where it stood at a resume is known only if the agent tells. */
    let paid = call.resume ? undefined : 0;

    function readCost({ amount, currency }: Record<string, unknown>): void {
      const total = currency === 'USD' ? number(amount) : undefined;
      if (total === undefined) return;
      if (prompted && paid !== undefined) transcript.spend({ costUsd: Math.max(0, total - paid) });
      if (!prompted || paid !== undefined) paid = total;
    }

    return {
      event(message) {
        if (message.jsonrpc !== '2.0') return;
        // Updates are read here and now, so that a flood of them never queues up inside the SDK.
        if (message.method === 'session/update') {
          const update = object(object(message.params).update);
          if (update.sessionUpdate === 'usage_update') readCost(object(update.cost));
          else if (prompted) readUpdate(update);
        } else if ('id' in message) incoming?.enqueue(message as AnyMessage);
      },
      async talk(stdin) {
        const { converse } = await import('../acp-client.ts');
        const writable = new WritableStream<AnyMessage>({
          write: (message) => void stdin.write(`${JSON.stringify(message)}\n`),
        });
        const onPrompt = () => {
          prompted = true;
        };
        await converse({ readable, writable }, { call, transcript, env: { ...process.env, ...setup.env }, onPrompt });
        stdin.end();
        transcript.hangUp();
      },
      close: () => incoming?.close(),
    };
  },
};
