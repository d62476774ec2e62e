import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { makePrivateDir } from '../../../src/addon.ts';

/** A folder of the add-on's own, which is created where it is missing. */
export function stateFolder(...names: string[]): string {
  const { XDG_STATE_HOME = '' } = process.env;
  const state = path.isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : path.join(os.homedir(), '.local/state');
  return fs.realpathSync(makePrivateDir(path.join(state, 'ralph-temporal', ...names)));
}
