import fs from 'node:fs';
import { fleetMark, PRIVATE_FILE, type Project, readJson, writeAtomic } from '../../../../src/addon.ts';
import type { RunAddress } from '../protocol.ts';

/** All that it takes to find a run again. */
export interface Mark extends RunAddress {
  address: string;
  namespace: string;
}

export const readMark = ({ stateDir }: Project): Mark | undefined => readJson<Mark>(fleetMark(stateDir));

export const writeMark = ({ stateDir }: Project, mark: Mark): void =>
  writeAtomic(fleetMark(stateDir), JSON.stringify(mark), { mode: PRIVATE_FILE });

export const touchMark = ({ stateDir }: Project): void => fs.utimesSync(fleetMark(stateDir), new Date(), new Date());

export const dropMark = ({ stateDir }: Project): void => fs.rmSync(fleetMark(stateDir), { force: true });
