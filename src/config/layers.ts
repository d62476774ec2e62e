import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CONFIG_FILES } from '../core/config.ts';
import { errnoOf, messageOf, RalphError } from '../core/errors.ts';
import type { ConfigFile } from './schema.ts';

/** One config file, checked. */
export interface Layer {
  scope: 'user' | 'project';
  /** From the project's root, or absolute for the user's. */
  file: string;
  values: ConfigFile;
  warnings: string[];
}

export function userConfigDir(): string {
  const base = process.env.XDG_CONFIG_HOME;
  return path.join(base && path.isAbsolute(base) ? base : path.join(os.homedir(), '.config'), 'ralph');
}

const userConfigFile = (): string => path.join(userConfigDir(), 'config.yaml');

export const projectConfigFile = (root: string): string | undefined =>
  CONFIG_FILES.find((file) => fs.existsSync(path.join(root, file)));

export const isVaibhav = (file: string): boolean => file.startsWith('.vaibhav/');

/** The config files that exist, the one that wins last. */
export async function loadLayers(root: string): Promise<Layer[]> {
  const own = projectConfigFile(root);
  const layers = [await loadLayer(root, 'user', userConfigFile()), own && (await loadLayer(root, 'project', own))];
  return layers.filter((layer) => typeof layer === 'object');
}

/** Every command asks, so the parser is loaded only for a file that may name one. */
export async function defaultHost(): Promise<string | undefined> {
  const file = userConfigFile();
  return read('.', file)?.includes('host') ? (await loadLayer('.', 'user', file))?.values.host : undefined;
}

async function loadLayer(root: string, scope: Layer['scope'], file: string): Promise<Layer | undefined> {
  const bytes = read(root, file);
  if (!bytes) return undefined;
  const { parseConfig } = await import('./parse.ts');
  const { values, warnings } = parseConfig(bytes, { file, lenient: isVaibhav(file) });
  // A cloned repository must not be able to send commands to another machine.
  if (scope === 'project' && values.host) {
    delete values.host;
    warnings.push(`${file}: \`host\` is ignored here. Move it to ${userConfigFile()}.`);
  }
  return { scope, file, values, warnings };
}

function read(root: string, file: string): Buffer | undefined {
  try {
    return fs.readFileSync(path.resolve(root, file));
  } catch (cause) {
    if (errnoOf(cause) === 'ENOENT' || errnoOf(cause) === 'ENOTDIR') return undefined;
    throw new RalphError('config', `Cannot read ${file}: ${messageOf(cause)}`, {
      next: 'Make it a file that you can read, or remove it.',
      cause,
    });
  }
}
