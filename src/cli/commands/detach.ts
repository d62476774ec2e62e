import fs from 'node:fs';
import os from 'node:os';
import { type DetachedRun, NotStarted, startDetached } from '../../app/detach/index.ts';
import { addressed, isFolder } from '../../app/projects.ts';
import type { Project } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import { printText } from '../../tui/output.ts';
import { type Invocation, printJson } from '../context.ts';

/** ssh starts in the home folder, so a forgotten `-p` would set an agent to work there. */
function refuseHomeFolder({ root }: Project): void {
  if (!process.env.SSH_CONNECTION || !isFolder(os.homedir()) || root !== fs.realpathSync(os.homedir())) return;
  throw usageError(
    `${root} is your home folder, which is rarely the project.`,
    'Name a project with -p. To list them: ralph projects',
  );
}

/** `--detach`: starts the command as it was typed where it outlives this terminal. */
export async function detach({ argv, json, project, projectName }: Invocation): Promise<number> {
  const say = (...lines: (string | undefined)[]) => printText(lines.filter(Boolean).join('\n'));
  const opened = await project();
  if (projectName === undefined) refuseHomeFolder(opened);
  let started: DetachedRun;
  try {
    started = await startDetached(opened, argv);
  } catch (error) {
    if (!(error instanceof NotStarted && error.exitCode === 0)) throw error;
    if (json) printJson({ run: null, session: null, message: error.message });
    else say(error.message);
    return 0;
  }

  const { run, session, ending, lines } = started;
  const warnings = lines.filter(({ tone }) => tone === 'warning' || tone === 'bad').map(({ text }) => text);
  if (json) printJson({ run, session: session ?? null, warnings, ending });
  else if (ending) say(...warnings, ending.message, ending.next && addressed(ending.next, projectName));
  else {
    say(`${lines.map(({ text }) => text).join('\n')}\n`);
    say(
      `Started run ${run}`,
      session ? `in tmux session ${session}.` : 'in the background.',
      addressed('Follow it: ralph watch\nStop it:   ralph stop', projectName),
    );
  }
  return ending?.exitCode ?? 0;
}
