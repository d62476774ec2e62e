// The process that follows a pull request. It has a lock of its own, since it holds the checkout only during a fix.
import fs from 'node:fs';
import path from 'node:path';
import { PRIVATE_FILE } from '../sys/files.ts';
import { type LockHolder, readLock } from './lock.ts';

export const followerDir = (stateDir: string): string => path.join(stateDir, 'follow');
export const followerLog = (stateDir: string): string => path.join(followerDir(stateDir), 'log');
export const readFollower = (stateDir: string): LockHolder | undefined => readLock(followerDir(stateDir));

const stopFile = (stateDir: string) => path.join(followerDir(stateDir), 'stop');

/** False where there is none. */
export function stopFollower(stateDir: string): boolean {
  if (!readFollower(stateDir)) return false;
  fs.writeFileSync(stopFile(stateDir), '', { mode: PRIVATE_FILE });
  return true;
}

export const isToStop = (stateDir: string): boolean => fs.existsSync(stopFile(stateDir));
export const forgetStop = (stateDir: string): void => fs.rmSync(stopFile(stateDir), { force: true });
