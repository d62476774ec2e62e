import fs from 'node:fs';
import path from 'node:path';
import { type AnyControl, readdress } from '../core/control.ts';
import { type Identity, newIds } from '../core/identity.ts';
import { makePrivateDir, namesIn, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';

/** A request on its way to a run. One that no run takes waits for the next run that it fits. */
export interface Letter {
  control: AnyControl;
  /** Only for this run. */
  run?: string;
  /** Only for a run of this plan. */
  planKey?: string;
  /** The stories when the request was made, in case its ids have come to mean others. */
  seen?: Identity[];
  /** Older letters have only their story's title. */
  title?: string;
}

/** The request in the ids of `stories`. Undefined where its story has gone. */
export function requestOf({ control, seen, title }: Letter, stories: readonly Identity[]): AnyControl | undefined {
  const id = 'story' in control && control.story;
  const before = seen ?? (title !== undefined && typeof id === 'string' && [{ id, title }]);
  return before ? readdress(control, newIds(before, stories)) : control;
}

export const inboxDir = (stateDir: string): string => path.join(stateDir, 'inbox');

/** Returns a function that tells whether the letter is still waiting. */
export function post(stateDir: string, letter: Letter): () => boolean {
  const name = `${Date.now()}-${String(process.hrtime.bigint()).padStart(20, '0')}-${process.pid}.json`;
  const file = path.join(makePrivateDir(inboxDir(stateDir)), name);
  writeAtomic(file, JSON.stringify(letter), { mode: PRIVATE_FILE });
  return () => fs.existsSync(file);
}

/** Oldest first. */
export function readInbox(stateDir: string): (Letter & { name: string; discard(): void })[] {
  const dir = inboxDir(stateDir);
  const names = namesIn(dir).filter((name) => /^\d.*\.json$/.test(name));
  return names.flatMap((name) => {
    const letter = readJson<Letter>(path.join(dir, name));
    return letter ? [{ ...letter, name, discard: () => fs.rmSync(path.join(dir, name), { force: true }) }] : [];
  });
}

/** Those that the next run of this plan would take. */
export const lettersFor = (stateDir: string, planKey: string): ReturnType<typeof readInbox> =>
  readInbox(stateDir).filter((letter) => letter.run === undefined && (letter.planKey ?? planKey) === planKey);
