import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../config/project.ts';
import type { AnyControl } from '../../core/control.ts';
import { hasName, type Identity, identityOf } from '../../core/identity.ts';
import { clip } from '../../core/text.ts';
import { type Letter, post } from '../../store/inbox.ts';
import { readLock } from '../../store/lock.ts';

const PICK_UP_MS = 2000;

export interface Steered {
  message: string;
  warnings: string[];
}

export const told = (message: string, warnings: string[] = []): Steered => ({ message, warnings });

/** A number can come to mean another story, so a reply says which one it meant. */
export const nameOf = (story: Identity): string =>
  hasName(story) ? story.id : `${story.id} (${clip(story.title, 60)})`;

export const letterAbout = (
  { planKey, stories }: { planKey: string; stories: readonly Identity[] },
  control: AnyControl,
): Letter => ({ control, planKey, seen: stories.map(identityOf) });

/** Waits a moment for a run to take the letter, so that the next command sees its effect. */
export async function send({ stateDir }: Project, letter: Letter): Promise<void> {
  const isWaiting = post(stateDir, letter);
  const patience = performance.now() + PICK_UP_MS;
  while (isWaiting() && readLock(stateDir) && performance.now() < patience) await sleep(20);
}
