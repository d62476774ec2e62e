// Which files are the config, and which only look like it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CONFIG_FILES } from '../core/config.ts';
import { RalphError } from '../core/errors.ts';
import { namesIn } from '../sys/files.ts';

const NEAR_MISS = /^\.?ralph([.-]config)?\.(ya?ml|json|toml)$/i;
const NEAR_MISS_IN_FOLDER = /^\.?(config|settings|ralph)(\.(ya?ml|jsonc?|toml))?(\.txt)?$/i;

export function userConfigDir(): string {
  const base = process.env.XDG_CONFIG_HOME;
  return path.join(base && path.isAbsolute(base) ? base : path.join(os.homedir(), '.config'), 'ralph');
}

function firstOf(root: string, files: readonly string[]): string | undefined {
  const [first, second] = files.filter((file) => fs.existsSync(path.resolve(root, file)));
  if (!first || !second || path.dirname(first) !== path.dirname(second)) return first;
  throw new RalphError('config', `There are two configs: ${first} and ${second}.`, {
    next: 'Move the settings into one of them, and delete the other.',
  });
}

export const projectConfigFile = (root: string): string | undefined => firstOf(root, CONFIG_FILES);

/** It need not exist. */
export function userConfigFile(): string {
  const usual = path.join(userConfigDir(), 'config.yaml');
  return firstOf('.', [usual, path.join(userConfigDir(), 'config.yml')]) ?? usual;
}

/** A warning for each file that seems meant as a config, and is not read. */
export function nearMisses(root: string): string[] {
  const [own, users] = [projectConfigFile(root), userConfigFile()];
  const named = (folder: string, pattern: RegExp) =>
    namesIn(path.resolve(root, folder)).flatMap((name) => (pattern.test(name) ? path.join(folder, name) : []));
  const inProject = [
    ...named('.', NEAR_MISS),
    ...['.ralph', 'ralph'].flatMap((folder) => named(folder, NEAR_MISS_IN_FOLDER)),
  ];
  const warn = (files: string[], real: string) =>
    files
      .filter((file) => file !== real && fs.statSync(path.resolve(root, file), { throwIfNoEntry: false })?.isFile())
      .map((file) => `${file} is not read. If it has settings for Ralph, move them to ${real}.`);
  return [...warn(inProject, own ?? CONFIG_FILES[0]), ...warn(named(userConfigDir(), NEAR_MISS_IN_FOLDER), users)];
}
