// Finds a project's secrets, so that they are masked in what Ralph writes, and refused in the work.
import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { gitOf, type Project } from '../config/project.ts';
import type { Config } from '../core/config.ts';
import { isEnvExample, isEnvFile, isSecretsFile, secretsInFile, secretsOf } from '../core/secret-values.ts';
import type { Git } from '../git/git.ts';
import { heldIn } from '../git/new-content.ts';
import { quietly } from '../sys/files.ts';
import { addSecret, addVariables, envFiles, loadKeyShapes } from '../sys/secrets/known.ts';
import { decodeText } from '../sys/text.ts';
import { entriesOf, listIgnored } from '../workspace/ignored.ts';

const LARGEST_ENV_FILE = 1024 * 1024;

/** Values that have been sorted into secrets and others, by checkout. */
const seen = new Set<string>();

/** Empty for what is no plain file, such as the pipe of a password manager. */
function contentOf(file: string): Buffer {
  let content = Buffer.alloc(0);
  quietly(() => {
    const stat = fs.statSync(file);
    if (stat.isFile() && stat.size <= LARGEST_ENV_FILE) content = fs.readFileSync(file);
  });
  return content;
}

function examplesBeside(file: string): string {
  const names = entriesOf(path.dirname(file)).filter(({ name }) => isEnvExample(name));
  return names.map(({ name }) => decodeText(contentOf(path.join(file, '..', name)))).join('\n');
}

async function learnFrom(
  top: string,
  files: readonly string[],
  git?: Git,
  { afterAgent = false, areIgnored = true } = {},
): Promise<void> {
  const fresh = new Map<string, string>();
  for (const file of files.filter((one) => isEnvFile(one) && !isEnvExample(one))) {
    const content = contentOf(path.join(top, file));
    const variables = Object.entries(parseEnv(decodeText(content)) as Record<string, string>);
    if (areIgnored && variables.length > 0) envFiles.set(content.toString('latin1').trim(), file);
    // An agent that sets a project up writes the same made-up values into both.
    const examples = afterAgent ? examplesBeside(path.join(top, file)) : '';
    for (const [key, value] of variables) {
      // Node takes a line without `=` for the start of the next name.
      const name = key.split(/\s/).at(-1) ?? key;
      for (const secret of secretsOf(name, value.trim(), true)) {
        if (!seen.has(`${top}\0${secret}`) && !examples.includes(secret)) fresh.set(secret, name);
        seen.add(`${top}\0${secret}`);
      }
    }
  }
  for (const file of files.filter(isSecretsFile))
    for (const [name, secret] of secretsInFile(file, decodeText(contentOf(path.join(top, file))))) {
      // What an agent has written there may be made up.
      if (!seen.has(`${top}\0${secret}`) && !afterAgent) fresh.set(secret, name);
      seen.add(`${top}\0${secret}`);
    }
  const tracked =
    git &&
    (await heldIn(
      git,
      'HEAD',
      [...fresh.keys()].filter((value) => !value.includes('\n')),
    ));
  for (const [value, name] of fresh) if (!tracked?.has(value)) addSecret(name, value);
}

/** Reads the `.env` files that these checkouts ignore, as they are now. */
export async function learnEnvFiles(checkouts: readonly Git[], { afterAgent = false } = {}): Promise<void> {
  for (const git of checkouts) await learnFrom(git.dir, (await listIgnored(git)).files, git, { afterAgent });
}

/** A `.env` that git sees may hold values that no commit has. Only at the start are those surely the user's. */
async function learnUnignored(git: Git): Promise<void> {
  const files = await git.fields(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const real = files.filter((file) => isEnvFile(file) && !/test|fixture|\b(?:ci|e2e)\b/i.test(file));
  await learnFrom(git.dir, real, git, { areIgnored: false });
}

export async function learnSecrets(project: Project, config?: Pick<Config, 'engines' | 'notify'>): Promise<void> {
  addVariables(process.env);
  for (const { env = {} } of Object.values(config?.engines ?? {})) addVariables(env);
  for (const { ntfy, webhook } of config?.notify ?? []) {
    addVariables({ NOTIFY_WEBHOOK: webhook ?? ntfy, NTFY_SECRET: ntfy?.split('/').at(-1) });
    if (webhook && /\/\/[^/]+\/.{8}/.test(webhook)) addSecret('NOTIFY_WEBHOOK', webhook);
  }
  const git = gitOf(project);
  const names = () => entriesOf(project.root).map(({ name }) => name);
  await Promise.all([loadKeyShapes(), git ? learnEnvFiles([git]) : learnFrom(project.root, names())]);
  if (git) await learnUnignored(git);
}
