import { type DetachedRun, NotStarted, startDetached } from '../../app/detach.ts';
import { addressed } from '../../app/projects.ts';
import { printable } from '../../core/text.ts';
import { type Invocation, printJson } from '../context.ts';

/** `--detach`: starts the command as it was typed where it outlives this terminal. */
export async function detach({ argv, json, project, projectName }: Invocation): Promise<number> {
  const say = (...lines: (string | undefined)[]) =>
    process.stdout.write(printable(`${lines.filter(Boolean).join('\n')}\n`));
  let started: DetachedRun;
  try {
    started = await startDetached(await project(), argv);
  } catch (error) {
    if (!(error instanceof NotStarted && error.exitCode === 0)) throw error;
    if (json) printJson({ run: null, session: null, message: error.message });
    else say(error.message);
    return 0;
  }

  const { run, session, ending } = started;
  if (json) printJson({ run, session: session ?? null, ending });
  else if (ending) say(ending.message, ending.next && addressed(ending.next, projectName));
  else {
    say(
      `Started run ${run}`,
      session ? `in tmux session ${session}.` : 'in the background.',
      addressed('Follow it: ralph watch\nStop it:   ralph stop', projectName),
    );
  }
  return ending?.exitCode ?? 0;
}
