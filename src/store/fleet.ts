import fs from 'node:fs';
import path from 'node:path';

/** It exists from the start of a run on a fleet until its end is journalled here, and is touched at each contact. */
export const fleetMark = (stateDir: string): string => path.join(stateDir, 'fleet.json');

/** When this machine last knew how the fleet's run stood. Undefined where no run is out there. */
export const lastHeard = (stateDir: string): number | undefined =>
  fs.statSync(fleetMark(stateDir), { throwIfNoEntry: false })?.mtimeMs;
