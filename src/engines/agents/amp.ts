import { type Engine, option, unlessGiven } from '../engine.ts';
import { object } from '../json.ts';
import { readBlocks, readResult, tokensOf } from '../message-stream.ts';

const KEEP_THREAD = '--no-archive-after-execute';

export const amp: Engine = {
  name: 'amp',
  executable: 'amp',
  installHint: 'Install Amp: npm install -g @ampcode/cli',
  loginHint: 'Log in with `amp login`, or set AMP_API_KEY.',
  stateDirs: ['.amp', '.config/amp', '.local/share/amp', '.cache/amp'],
  readsAgentsFile: () => true,

  args: ({ model, resume, extra }) => [
    ...(resume ? ['threads', 'continue', resume] : []),
    ...['--dangerously-allow-all', '--execute', '--stream-json'],
    // Amp picks its own models. The nearest thing to choose is a mode.
    ...option('--mode', model),
    ...extra,
  ],

  listen: (transcript, _call, { args = [] }) => ({
    // An archived thread cannot be continued.
    newerArgs: unlessGiven(args, [KEEP_THREAD], [KEEP_THREAD]),
    event(event) {
      transcript.identify(event.session_id);
      if (event.type === 'assistant') transcript.spend(tokensOf(object(event.message).usage));
      if (event.type === 'result') readResult(transcript, event);
      else readBlocks(transcript, event);
    },
    line(line) {
      // Without a key it waits for a login in the browser, even with stdin closed.
      if (transcript.responded || !line.startsWith('No API key found')) return;
      transcript.fail({ kind: 'login', message: line });
      transcript.hangUp();
    },
  }),
};
