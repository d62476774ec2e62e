import { followInBackground } from '../../app/follow/background.ts';
import {
  endingOf,
  type Followed,
  type FollowHooks,
  type FollowOptions,
  follow,
  openFollowing,
} from '../../app/follow/index.ts';
import { addressed } from '../../app/projects.ts';
import type { Project } from '../../config/project.ts';
import { line, type Tone } from '../../core/line.ts';
import { printableJson } from '../../core/text.ts';
import { printLines, printText } from '../../tui/output.ts';
import { createPrinter } from '../../tui/printer.ts';
import type { Invocation } from '../context.ts';
import { interruptibly } from '../interrupt.ts';

const printJsonLine = (value: object) => void process.stdout.write(`${printableJson(value)}\n`);

/** With --json, each line is an event, and the last one says how it ended. */
export function followPull(project: Project, options: FollowOptions & { detach?: boolean }, invocation: Invocation) {
  const { argv, json, projectName } = invocation;
  const printer = createPrinter({ json });
  function say(tone: Tone, text: string): void {
    printer.flush();
    const level = tone === 'warning' ? 'warning' : 'info';
    if (json) printJsonLine({ type: 'notice', level, text, at: Date.now() });
    else printLines([line(tone, text)]);
  }

  async function detach(hooks: FollowHooks): Promise<Followed & { log?: string }> {
    const ending = endingOf(await openFollowing(project, options, hooks));
    if (ending.state !== 'open') return ending;
    const log = await followInBackground(project, argv);
    return {
      ...ending,
      log,
      message: `Following ${ending.url} in the background.`,
      next: `Its log: ${log}\nStop it: ralph stop`,
    };
  }

  return interruptibly(async (signal) => {
    const hooks = { signal, say, onEvent: printer.show };
    const ending = await (options.detach ? detach(hooks) : follow(project, options, hooks)).finally(printer.flush);
    const next = ending.next && addressed(ending.next, projectName);
    if (json) printJsonLine({ type: 'follow-ended', ...ending, next, at: Date.now() });
    else printText([ending.message, next].filter(Boolean).join('\n'));
    return ending.exitCode;
  });
}
