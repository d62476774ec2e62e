import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, messageOf, RalphError } from '../core/errors.ts';
import { checkInput } from '../sys/input.ts';
import { nearMisses, projectConfigFile, userConfigFile } from './names.ts';
import { settlePaths } from './paths.ts';
import type { ConfigFile } from './schema.ts';

/** One config file, checked. */
export interface Layer {
  scope: 'user' | 'project';
  /** From the project's root, or absolute for the user's. */
  file: string;
  values: ConfigFile;
  warnings: string[];
}

export const isVaibhav = (file: string): boolean => file.startsWith('.vaibhav/');

/** The user's config, which may be empty, and then the project's if it has one. */
export async function loadLayers(root: string): Promise<Layer[]> {
  const own = projectConfigFile(root);
  const file = userConfigFile();
  const users: Layer = (await loadLayer(root, 'user', file)) ?? { scope: 'user', file, values: {}, warnings: [] };
  users.warnings.push(...nearMisses(root));
  const layers = [users, own && (await loadLayer(root, 'project', own))];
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
  const outside = settlePaths(values, path.resolve(root));
  if (scope === 'project' && outside.length > 0)
    warnings.push(`${file}: never_touch protects nothing outside the project: ${outside.join(', ')}. Use --sandbox.`);
  // A cloned repository must not be able to send commands to another machine.
  if (scope === 'project' && values.host) {
    delete values.host;
    warnings.push(`${file}: \`host\` is ignored here. Move it to ${userConfigFile()}.`);
  }
  return { scope, file, values, warnings };
}

function read(root: string, file: string): Buffer | undefined {
  checkInput('config', path.resolve(root, file), file);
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
