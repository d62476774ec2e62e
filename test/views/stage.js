// A project on disk whose run is played by the test, event by event.
import { onTestFinished } from 'vitest';
import { readInbox } from '../../src/store/inbox.ts';
import { createJournal } from '../../src/store/journal.ts';
import { acquireLock } from '../../src/store/lock.ts';
import { project } from '../support/project.js';
import { RUN, started } from './story.js';

export function stage(start = {}) {
  const p = project({}, { empty: true, root: 'shop' });
  const stateDir = p.at('.ralph/state');
  const first = started({ planKey: 'prd.json#', ...start });
  const userStories = first.stories.map(({ id, title }) => ({ id, title, passes: false }));
  p.writeAll({ 'prd.json': { userStories } });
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

  /** Takes the requests that have been sent to the run. */
  const requests = () =>
    readInbox(stateDir).map(({ control, discard }) => {
      discard();
      return control;
    });

  return { root: p.root, env: p.env, begin, ralph: (args, env) => p.command(args, { env }), requests };
}
