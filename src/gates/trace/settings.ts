import { type Definition, logicalLines, squeeze } from './definitions.ts';

/** Where package managers keep their settings. */
export const SETTINGS_FILES = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml'];

const RUNS_SCRIPTS =
  /^(scriptshell|shellemulator|ignorescripts|enableprepostscripts|nodeoptions|ifpresent|workspaces?|yarnpath)$/;

/** The settings that change how scripts are run, each named in lower case without dashes. */
export const parseSettings = (text: string): Definition[] =>
  logicalLines(text).flatMap((line) => {
    const [, key = '', value = ''] = /^[\s"']*([\w-]+)(?:\[\])?["']?[\s=:]*(.*)/.exec(line) ?? [];
    const name = key.replace(/[-_]/g, '').toLowerCase();
    return RUNS_SCRIPTS.test(name) ? [{ names: [name], value, recipe: [], meaning: squeeze(value) }] : [];
  });
