import { StringDecoder } from 'node:string_decoder';
import type { Engine } from '../engine.ts';
import { couldNotRun, describeExit } from '../verdict.ts';

/** Any line of shell: the prompt on stdin, and stdout as the final message. */
export const command: Engine = {
  name: 'command',
  executable: '',
  installHint: 'Check the command given with --engine-command, or as `engine_command` in the config.',
  loginHint: 'Log in to the agent that the command starts.',
  stateDirs: [],
  readsAgentsFile: () => false,
  isShellLine: true,
  args: ({ extra }) => extra,

  listen(transcript) {
    const decoder = new StringDecoder('utf8');
    return {
      stdout: (chunk) => transcript.sayMore(decoder.write(chunk)),
      seemsDone: () => transcript.soundsConclusive,
      close(ending) {
        const { code, signal, stopped, stderr } = ending;
        if (transcript.soundsConclusive) return transcript.finish();
        if (stopped) return;
        // An unknown program may put its agent's words on stderr, so no limit or login is read from there.
        const message = `${describeExit('The command', ending)}\n${stderr}`;
        if (couldNotRun(ending)) transcript.fail({ kind: 'missing', message: stderr || message });
        else if (code === 0 || (transcript.responded && !signal)) transcript.finish();
        else transcript.fail({ kind: 'crash', message });
      },
    };
  },
};
