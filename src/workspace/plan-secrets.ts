// Ralph commits the plan files itself. What an agent adds to them is masked, but the user's words are not Ralph's to change.
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import type { Git } from '../git/git.ts';
import { heldIn } from '../git/new-content.ts';
import { readBytes } from '../sys/files.ts';
import { findSecrets, linesOf } from '../sys/secrets/known.ts';
import { decodeText } from '../sys/text.ts';

/** Throws where one of `files` on disk holds a secret that the checkout's HEAD does not. */
export async function refuseSecretsIn(git: Git, files: readonly string[]): Promise<void> {
  for (const file of files) {
    const text = decodeText(readBytes(path.join(git.dir, file)) ?? Buffer.alloc(0));
    const found = findSecrets(text);
    const old = await heldIn(git, 'HEAD', found.flatMap(linesOf));
    const secret = found.find((one) => linesOf(one).some((line) => !old.has(line)));
    if (!secret) continue;
    const line = text.slice(0, secret.start).split('\n').length;
    throw new RalphError(
      'plan',
      `${file} holds a secret, ${secret.name}, in line ${line}, and Ralph would commit it.`,
      {
        next: 'Name the variable in place of its value. If it is no secret, commit that file yourself.',
      },
    );
  }
}
