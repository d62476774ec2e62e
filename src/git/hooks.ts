// The hooks that a commit runs: files in the hooks folder and, since git 2.54, commands in git's config.
import fs from 'node:fs';
import path from 'node:path';
import { type Git, switchOffForBookkeeping } from './git.ts';

export const MESSAGE_HOOKS = ['prepare-commit-msg', 'commit-msg'];
const COMMIT_HOOKS = ['pre-commit', ...MESSAGE_HOOKS, 'post-commit', 'reference-transaction', 'post-index-change'];

/** A line of git's config. */
export type HookSetting = [key: string, value: string];

export interface ConfiguredHook {
  name: string;
  event: string;
  command: string;
}

const ask = async (git: Git, ...args: string[]) => (await git.try(args, { asUser: true })).stdout.toString().trim();

/** As git finds it from this checkout. */
export const hooksFolderOf = async (git: Git) =>
  path.resolve(git.dir, await ask(git, 'rev-parse', '--git-path', 'hooks'));

/** Husky keeps stubs in `.husky/_`, and the real hooks a folder up. */
export const foldersWithHooks = (dir: string): string[] =>
  path.basename(dir) === '_' ? [dir, path.dirname(dir)] : [dir];

/** Absolute paths. */
export const commitHooksIn = (dir: string): string[] =>
  foldersWithHooks(dir)
    .flatMap((one) => COMMIT_HOOKS.map((hook) => path.join(one, hook)))
    .filter((file) => fs.existsSync(file));

/** In the order in which git reads them. `scope` narrows them, as `--local` does. */
export async function hookSettingsOf(git: Git, ...scope: string[]): Promise<HookSetting[]> {
  const entries = (await ask(git, 'config', '-z', ...scope, '--get-regexp', '^hook\\.')).split('\0').filter(Boolean);
  return entries.map((entry) => {
    const [key = '', ...lines] = entry.split('\n');
    return [key, lines.length > 0 ? lines.join('\n') : 'true'];
  });
}

/** Those that are switched on, once for each of their events. */
function hooksIn(settings: readonly HookSetting[]): ConfiguredHook[] {
  const valuesOf = (name: string, field: string) =>
    settings.flatMap(([key, value]) => (key === `hook.${name}.${field}` ? [value] : []));
  const isOn = (name: string) => !/^(?:false|no|off|0|)$/i.test(valuesOf(name, 'enabled').at(-1) ?? 'true');
  const names = new Set(settings.flatMap(([key]) => /^hook\.(.+)\.command$/.exec(key)?.[1] ?? []));
  return [...names].filter(isOn).flatMap((name) => {
    const [listed, command = ''] = [valuesOf(name, 'event'), valuesOf(name, 'command').at(-1)];
    // An empty value starts the list anew.
    const events = listed.slice(listed.lastIndexOf('') + 1);
    return events.filter(isOn).map((event) => ({ name, event, command }));
  });
}

/** The commit hooks in git's config. From here on, none in that config runs for Ralph's own calls. */
export async function configuredHooks(git: Git): Promise<ConfiguredHook[]> {
  const hooks = hooksIn(await hookSettingsOf(git));
  for (const { name, event } of hooks) switchOffForBookkeeping(name, event);
  return hooks.filter(({ event }) => COMMIT_HOOKS.includes(event));
}

/** Files by their paths, and the others by their keys in the config. */
export async function commitHooks(git: Git): Promise<string[]> {
  const [folder, configured] = await Promise.all([hooksFolderOf(git), configuredHooks(git)]);
  return [...commitHooksIn(folder), ...new Set(configured.map(({ name }) => `hook.${name}`))];
}

/** The repository's own `core.hooksPath`. */
export const hooksPathOf = async (git: Git) => (await ask(git, 'config', '--local', 'core.hooksPath')) || undefined;

export const setHooksPath = (git: Git, setting: string | undefined) =>
  git.try(['config', '--local', ...(setting ? ['core.hooksPath', setting] : ['--unset', 'core.hooksPath'])]);

/** Makes the repository's own settings what they were, where `hooks` no longer all run. Returns whether it had to. */
export async function restoreHookSettings(git: Git, hooks: readonly ConfiguredHook[], before: readonly HookSetting[]) {
  const [running, now] = await Promise.all([configuredHooks(git), hookSettingsOf(git, '--local')]);
  const stillRuns = (hook: ConfiguredHook) =>
    running.some(({ event, command }) => event === hook.event && command === hook.command);
  if (hooks.every(stillRuns) || JSON.stringify(now) === JSON.stringify(before)) return false;
  for (const key of new Set(now.map(([key]) => key))) await git.try(['config', '--local', '--unset-all', key]);
  for (const setting of before) await git.try(['config', '--local', '--add', ...setting]);
  return true;
}
