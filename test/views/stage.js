// A project on disk whose run is played by the test, event by event.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { readInbox } from '../../src/store/inbox.ts';
import { createJournal } from '../../src/store/journal.ts';
import { acquireLock } from '../../src/store/lock.ts';
import { RALPH } from '../support/basics.js';
import { scratchDir } from '../sys/support.js';
import { RUN, started } from './story.js';

export function stage(start = {}) {
  const root = scratchDir();
  const stateDir = path.join(root, '.ralph/state');
  const env = { PATH: process.env.PATH, HOME: root, LANG: 'C.UTF-8' };
  const first = started({ planKey: 'prd.json#', ...start });
  const userStories = first.stories.map(({ id, title }) => ({ id, title, passes: false }));
  fs.writeFileSync(path.join(root, 'prd.json'), JSON.stringify({ userStories }));
  let at = Date.now();

  /** The run is alive until `die`. */
  function begin(run = RUN, changes = {}) {
    const lock = acquireLock(stateDir, { run });
    const journal = createJournal(stateDir, run);
    onTestFinished(() => journal.close());
    const play = (...events) => {
      for (const event of events.flat()) {
        if (event.type === 'activity') journal.logActivity({ ...event, at: at++ });
        else journal.append({ ...event, at: at++ });
      }
    };
    play({ ...first, run, ...changes });
    return { play, die: lock.release };
  }

  /** Resolves when the command ends. `printed()` is its output so far. */
  function ralph(args, variables) {
    let printed = '';
    const ended = new Promise((resolve) => {
      const options = { cwd: root, env: { ...env, ...variables } };
      const child = execFile(process.execPath, [RALPH, ...args], options, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      child.stdout.on('data', (chunk) => {
        printed += chunk;
      });
      onTestFinished(() => child.kill());
    });
    return Object.assign(ended, { printed: () => printed });
  }

  /** Takes the requests that have been sent to the run. */
  const requests = () =>
    readInbox(stateDir).map(({ control, discard }) => {
      discard();
      return control;
    });

  return { root, env, begin, ralph, requests };
}
